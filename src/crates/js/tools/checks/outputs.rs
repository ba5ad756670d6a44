//! Tests mostly run the sources, so nothing tries what the build has made of them. These checks load
//! that, and end before it can do its work.
//!
//! ```json
//! "main": "dist/index.js"    // node --import ./dist/index.js -e 'process.exit()'
//! ```

use regraft_base::edit::RelPath;

use super::kind::is_among;
use super::{Check, Kind, Origin, Read, Scripts, shell};

const MAX_FOR_PACKAGE: usize = 4;
const MAX_IN_ALL: usize = 12;
const OUTPUT_FOLDERS: &str = "build dist out";

pub fn checks(scripts: &Scripts, read: Read<'_>) -> Vec<Check> {
    let of_package = |folder: &RelPath| {
        let is_built = |file: &RelPath| {
            let path = folder.join(file.as_str());
            file.folder().split('/').any(|it| is_among(it, OUTPUT_FOLDERS))
                || path.is_some_and(|it| read(&it).is_none())
        };
        let mut files: Vec<(usize, RelPath)> = Vec::new();
        for (index, file) in entries(scripts, folder).into_iter().enumerate() {
            let is_new = |file: &RelPath| files.iter().all(|(_, known)| known != file);
            files.extend(file.filter(|it| is_new(it) && is_built(it)).map(|it| (index, it)));
        }
        let check = |(index, file): (usize, RelPath)| Check {
            origin: Origin::Output { index },
            ..Check::plain(folder, loading(&file), Kind::Output)
        };
        files.into_iter().take(MAX_FOR_PACKAGE).map(check).collect::<Vec<_>>()
    };
    scripts.folders().flat_map(of_package).take(MAX_IN_ALL).collect()
}

pub fn command(scripts: &Scripts, folder: &RelPath, index: usize) -> Option<String> {
    Some(loading(entries(scripts, folder).get(index)?.as_ref()?))
}

fn loading(file: &RelPath) -> String {
    format!("node --import {} -e 'process.exit()'", shell::quoted(&format!("./{file}")))
}

/// Each keeps its place if a patch adds a `main` or an `exports`.
fn entries(scripts: &Scripts, folder: &RelPath) -> Vec<Option<RelPath>> {
    let Some(package) = scripts.packages.get(folder) else { return Vec::new() };
    let manifest = &package.manifest;
    let started = ["start", "start:prod"].map(|name| {
        let words =
            shell::commands(scripts.text(folder, name)?).pop().filter(|it| it[0] == "node")?;
        shell::operands(&words).next().map(str::to_owned)
    });
    let named = manifest.strings("bin").into_iter().chain(manifest.strings("exports"));
    let named = [manifest.text("main")].into_iter().chain(named.map(Some));
    let script = |text: Option<&str>| {
        let path = RelPath::new(text.filter(|it| !it.contains('*') && !it.ends_with('/'))?)?;
        match path.extension() {
            "js" | "cjs" | "mjs" => Some(path),
            "" if !path.folder().is_empty() => RelPath::new(&format!("{path}.js")),
            _ => None,
        }
    };
    started.iter().map(Option::as_deref).chain(named).map(script).collect()
}
