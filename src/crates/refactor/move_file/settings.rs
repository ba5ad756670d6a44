//! A path that a tool's settings give as a plain string.
//!
//! ```js
//! entry: './src/index.js',   setupFiles: ['<rootDir>/test/setup.js'],   include: ['src/**']
//! ```

use regraft_base::edit::RelPath;
use regraft_base::secrets::{holds_tokens, is_credential};
use regraft_base::workspace::{Kind, protected_kind};
use regraft_js::symbols::files::Files;
use regraft_js::tools::config_files::looks_like_config;

use super::moves::Moves;
use super::spelling::{Base, Ending, split_glob};

/// What may stand before a path, as in `!lib/a.js` or `file:../a`.
const MARKERS: [&str; 5] = ["!", "<rootDir>/", "${configDir}/", "file:", "link:"];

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

/// The new text for a string in the settings `file`. Without a slash it could be any word.
pub(super) fn follow_setting(
    files: &Files<'_>,
    moves: &Moves,
    file: &RelPath,
    text: &str,
) -> Option<String> {
    // A leading slash may be that of a URL.
    let is_path = text.contains('/') && !text.starts_with('/') && !text.contains([' ', '\\']);
    follow(
        files,
        moves,
        Some(text).filter(|_| is_path)?,
        &Base::of(file, moves),
        Names::PathOrModule,
    )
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
