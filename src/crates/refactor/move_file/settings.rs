//! A path that a tool's settings give as a plain string.
//!
//! ```js
//! entry: './src/index.js',   setupFiles: ['<rootDir>/test/setup.js'],   include: ['src/**']
//! ```

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_base::secrets::{holds_tokens, is_credential};
use regraft_base::workspace::{Kind, protected_kind};
use regraft_js::project::package_name;
use regraft_js::symbols::files::Files;
use regraft_js::tools::config_files::looks_like_config;

use super::moves::Moves;
use super::spelling::{Base, Ending, split_glob};

/// What may stand before a path, as in `!lib/a.js` or `file:../a`.
const MARKERS: [&str; 5] = ["!", "<rootDir>/", "${configDir}/", "file:", "link:"];

static KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)["']?\s*:"#).expect("it is valid"));
/// These name what a build writes, or where that is served.
static OUTPUT_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)filenames?$|^out|url$|^(assetsDir|base|publicPath|to)$").expect("it is valid")
});
/// The folder that the other paths start in: `root: 'src'`, `context: resolve(__dirname, 'src')`.
static ROOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"\b(?:context|root|rootDir)["']?\s*:\s*(?:[\w.]+\((?:[\w.]+,\s*)?)?["']([^"']+)["']"#,
    )
    .expect("it is valid")
});

/// Settings whose names do not say so.
const UNMARKED: [&str; 6] = [
    "angular.json",
    "knip.json",
    "nest-cli.json",
    "nodemon.json",
    "typedoc.json",
    "webpack.mix.js",
];

/// What a path is expected to name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    /// A file or a folder, spelt in full.
    Path,
    /// Also `lib/a` for `lib/a.js`.
    PathOrModule,
    /// Also `lib` for `lib/index.js`.
    Module,
}

/// Whether a tool reads `path` in the folder of a package, and will go on doing so.
pub(super) fn is_settings(files: &Files<'_>, moves: &Moves, path: &RelPath) -> bool {
    let (folder, name) = (path.parent(), path.file_name());
    (looks_like_config(name) || UNMARKED.contains(&name))
        && files.project.package_at(&folder).is_some()
        && moves.file(path).parent() == moves.path(&folder)
        && !(is_credential(path) || holds_tokens(path) || protected_kind(path).is_some())
}

/// The new text for the string `at` an offset of the settings `file`. Without a slash it could be any word.
pub(super) fn follow_setting(
    files: &Files<'_>,
    moves: &Moves,
    file: &RelPath,
    text: &str,
    at: u32,
) -> Option<String> {
    let source = &files.workspace.read(file).ok()?.content;
    let key = KEY.captures_iter(&source[..at as usize]).last().and_then(|it| it.get(1));
    let package = files.project.package(files.project.owner_of(file));
    // A leading slash may be that of a URL.
    let is_path = text.contains('/')
        && text.contains(char::is_alphanumeric)
        && !text.starts_with('/')
        && !text.contains([' ', '\\'])
        && package.manifest.depends_on(package_name(text)).is_none()
        && key.is_none_or(|it| !OUTPUT_KEY.is_match(it.as_str()));
    let root = ROOT.captures(source).and_then(|it| it.get(1)).filter(|it| it.as_str() != text);
    let old = root.and_then(|it| file.sibling(it.as_str())).unwrap_or_else(|| file.parent());
    let bare =
        MARKERS.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text).replace('$', "*");
    let named = old.join(split_glob(&bare).map_or(&*bare, |it| it.0)).filter(|_| is_path)?;
    files
        .workspace
        .kind(named.as_str())
        .map(drop)
        .or_else(|| files.project.probe(&named).map(drop))?;
    follow(files, moves, text, &Base { new: moves.path(&old), old }, Names::PathOrModule)
}

/// The new text for a path or a pattern, if it needs one.
pub(super) fn follow(
    files: &Files<'_>,
    moves: &Moves,
    text: &str,
    base: &Base,
    names: Names,
) -> Option<String> {
    let marker = MARKERS.iter().find(|it| text.starts_with(**it)).copied().unwrap_or("");
    let whole = &text[marker.len()..];
    let is_there =
        |it: &str| base.old.join(it).is_some_and(|it| files.workspace.kind(it.as_str()).is_some());
    let (written, pattern) = match split_glob(whole) {
        Some(parts) if !is_there(whole) => parts,
        _ => (whole, ""),
    };
    // In `"files": ["/lib"]`, the slash stands for the package's folder.
    let (slash, written) = written.split_at(usize::from(written.starts_with('/')));
    let Some(old) = base.old.join(written) else {
        return (base.old != base.new)
            .then(|| format!("{marker}{}{pattern}", base.way_out(written)));
    };
    let kind = files.workspace.kind(old.as_str());
    let is_other_package =
        || old != base.old && files.workspace.read(&old.child("package.json")).is_ok();
    let is_module = pattern.is_empty()
        && match (names, kind) {
            (Names::Module | Names::PathOrModule, None) => true,
            (Names::Module, Some(Kind::Folder)) => !is_other_package(),
            _ => false,
        };
    let module = if is_module { files.project.probe(&old) } else { None };
    let new = match module {
        Some(module) => {
            let moved = moves.file(&module);
            Ending::of(written, &module).choices(&module, moved)[0].spell(moved)
        }
        None if kind.is_some() || text.starts_with('.') || old.is_within(&moves.from) => {
            moves.path(&old)
        }
        None => return None,
    };
    if base.fits(written, &new) {
        return None;
    }
    let way = match written {
        "" => format!("{}/", base.plain_way("_", &new, moves)),
        _ => base.plain_way(written, &new, moves),
    };
    Some(format!("{marker}{slash}{way}{pattern}"))
}
