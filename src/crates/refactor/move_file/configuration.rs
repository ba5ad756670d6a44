//! The paths in `tsconfig.json` and its like, and what they share with those in `package.json`.

use globset::GlobBuilder;
use jsonc_parser::ast::{Object, StringLit, Value};
use regraft_base::edit::{Code, Lines, Place, RelPath, Unseen};
use regraft_base::workspace::Kind;
use regraft_js::project::is_relative;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::findings;
use regraft_js::syntax::json::{self, Editor};

use super::Update;
use super::moves::Moves;
use super::spelling::{Base, Ending, split_glob};

/// What may stand before a path, as in `!lib/a.js` or `file:../a`.
const MARKERS: [&str; 5] = ["!", "<rootDir>/", "${configDir}/", "file:", "link:"];

pub fn is_configuration(path: &RelPath) -> bool {
    let name = path.file_name();
    let is_compilers = name.starts_with("tsconfig") || name.starts_with("jsconfig");
    name == "package.json" || (is_compilers && path.extension() == "json")
}

pub(super) fn updates(files: &Files<'_>, moves: &Moves) -> Vec<(RelPath, Update)> {
    let update = |path: &RelPath| {
        let text = &files.workspace.read(path).ok()?.content;
        let Some((root, editor)) = json::open(text) else {
            let is_concerned = moves.from.is_within(&path.parent());
            let finding = Unseen::Unparsed.at(
                path.clone(),
                regraft_base::edit::Position::START,
                "It is not a JSON object.",
            );
            return is_concerned
                .then(|| (path.clone(), Update { findings: vec![finding], ..Update::default() }));
        };
        let (base, update) = (Base::of(path, moves), Update::default());
        let mut file = Configuration { files, moves, path, text, base, editor, update };
        if path.file_name() == "package.json" {
            file.manifest(&root)
        } else {
            file.compiler(&root)
        }
        let Configuration { editor, update, .. } = file;
        Some((path.clone(), Update { edit: editor.into_edit(), ..update }))
    };
    files.workspace.files().filter(|path| is_configuration(path)).filter_map(update).collect()
}

pub(super) struct Configuration<'a> {
    pub files: &'a Files<'a>,
    pub moves: &'a Moves,
    pub path: &'a RelPath,
    text: &'a str,
    pub base: Base,
    pub editor: Editor<'a>,
    pub update: Update,
}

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

impl Configuration<'_> {
    pub fn report(&mut self, code: Code, string: &StringLit<'_>, reason: String) {
        let position = Lines::new(self.text).position(self.editor.range(string).start);
        self.update.findings.push(code.at(Place { file: self.path.clone(), position }, reason));
    }

    pub fn set(&mut self, string: &StringLit<'_>, new: &str) {
        self.editor.replace(string, new);
        self.update.paths += 1;
    }

    /// The new text for a path or a pattern, if it needs one.
    pub fn follow(&self, text: &str, base: &Base, names: Names) -> Option<String> {
        let marker = MARKERS.iter().find(|it| text.starts_with(**it)).copied().unwrap_or("");
        let whole = &text[marker.len()..];
        let is_there = |it: &str| {
            base.old.join(it).is_some_and(|it| self.files.workspace.kind(it.as_str()).is_some())
        };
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
        let kind = self.files.workspace.kind(old.as_str());
        let is_other_package =
            || old != base.old && self.files.workspace.read(&old.child("package.json")).is_ok();
        let is_module = pattern.is_empty()
            && match (names, kind) {
                (Names::Module | Names::PathOrModule, None) => true,
                (Names::Module, Some(Kind::Folder)) => !is_other_package(),
                _ => false,
            };
        let module = if is_module { self.files.project.probe(&old) } else { None };
        let new = match module {
            Some(module) => {
                let moved = self.moves.file(&module);
                Ending::of(written, &module).choices(&module, moved)[0].spell(moved)
            }
            None if kind.is_some() || text.starts_with('.') || old.is_within(&self.moves.from) => {
                self.moves.path(&old)
            }
            None => return None,
        };
        if base.fits(written, &new) {
            return None;
        }
        let way = match written {
            "" => format!("{}/", base.plain_way("_", &new, self.moves)),
            _ => base.plain_way(written, &new, self.moves),
        };
        Some(format!("{marker}{slash}{way}{pattern}"))
    }

    /// Updates each string in `value`, and returns them all as they will be.
    pub fn follow_all(&mut self, value: &Value<'_>, base: &Base, names: Names) -> Vec<String> {
        let follow = |string: &StringLit<'_>| {
            let new = self.follow(&string.value, base, names);
            new.inspect(|new| self.set(string, new)).unwrap_or_else(|| string.value.to_string())
        };
        json::strings(value).into_iter().map(follow).collect()
    }

    /// Reports a moved file that the pattern `old` matches, and that none of `new` will.
    pub fn check_covers(&mut self, at: &StringLit<'_>, old: &str, new: &[String]) {
        let was_covered = covers(old, &self.base.old);
        let new: Vec<_> = new.iter().map(|pattern| covers(pattern, &self.base.new)).collect();
        let mut moved = self.moves.files.iter();
        if let Some((_, to)) =
            moved.find(|(from, to)| was_covered(from) && !new.iter().any(|it| it(to)))
        {
            self.report(findings::LEAVES_PATTERN, at, format!("{old:?} does not take in {to}."));
        }
    }

    pub fn follow_list(&mut self, value: &Value<'_>) {
        let new = self.follow_all(value, &self.base.clone(), Names::Path);
        json::strings(value).into_iter().for_each(|it| self.check_covers(it, &it.value, &new));
    }

    /// Only what the file says itself: a base is updated in its own turn.
    fn compiler(&mut self, root: &Object<'_>) {
        let base = self.base.clone();
        let options = root.get_object("compilerOptions");
        for property in root.properties.iter().chain(options.iter().flat_map(|it| &it.properties)) {
            let value = &property.value;
            match property.name.as_str() {
                "include" | "rootDir" => self.follow_list(value),
                "files" | "exclude" | "references" | "baseUrl" | "rootDirs" | "typeRoots"
                | "outDir" => {
                    self.follow_all(value, &base, Names::Path);
                }
                "extends" | "types" => {
                    for string in
                        json::strings(value).into_iter().filter(|it| is_relative(&it.value))
                    {
                        if let Some(new) = self.follow(&string.value, &base, Names::Module) {
                            self.set(string, &dotted(new));
                        }
                    }
                }
                "paths" => {
                    let url = options.and_then(|it| it.get_string("baseUrl"));
                    let old = url.and_then(|url| base.old.join(&url.value));
                    let own = old.map(|old| Base { new: self.moves.path(&old), old });
                    self.follow_all(value, own.as_ref().unwrap_or(&base), Names::Module);
                }
                _ => {}
            }
        }
    }
}

/// `./a` for `a`, which would name a package.
pub(super) fn dotted(path: String) -> String {
    if is_relative(&path) { path } else { format!("./{path}") }
}

/// Whether a pattern that is read in `folder` takes in a file, or a folder around it.
pub(super) fn covers(pattern: &str, folder: &RelPath) -> impl Fn(&RelPath) -> bool + use<> {
    let path = folder.join(pattern.trim_start_matches('/'));
    let glob =
        path.and_then(|it| GlobBuilder::new(it.as_str()).literal_separator(true).build().ok());
    let matcher = glob.map(|glob| glob.compile_matcher());
    move |file| {
        let mut parts = [file.as_str()].into_iter().chain(file.ancestors());
        matcher.as_ref().is_some_and(|matcher| parts.any(|part| matcher.is_match(part)))
    }
}
