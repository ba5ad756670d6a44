//! The paths in `tsconfig.json` and its like, and what they share with those in `package.json`.

use regraft_base::edit::{Code, Lines, Place, Position, RelPath, Unseen};
use regraft_js::config::{Config, Editor, Property, Refusal, Value};
use regraft_js::project::covers;
use regraft_js::project::is_relative;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::findings;

use super::Update;
use super::moves::Moves;
use super::settings::{Names, follow, follow_setting, is_settings};
use super::spelling::Base;

pub fn is_configuration(path: &RelPath) -> bool {
    path.file_name() == "package.json" || is_compilers(path)
}

fn is_compilers(path: &RelPath) -> bool {
    let name = path.file_name();
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && path.extension() == "json"
}

pub(super) fn updates(files: &Files<'_>, moves: &Moves) -> Vec<(RelPath, Update)> {
    let mut updates = Vec::new();
    let is_data = |path: &RelPath| {
        matches!(path.extension(), "" | "json" | "jsonc" | "yaml" | "yml")
            && is_settings(files, moves, path)
    };
    for path in files.workspace.files().filter(|path| is_configuration(path) || is_data(path)) {
        let Ok(text) = files.workspace.read(path) else { continue };
        match Config::parse(path, text.content.clone()) {
            Ok(config) if config.root.is_object() => {
                updates.push((path.clone(), update(files, moves, &config)));
            }
            _ if is_configuration(path) && moves.from.is_within(&path.parent()) => {
                let reason = "It is not a JSON object.";
                let findings = vec![Unseen::Unparsed.at(path.clone(), Position::START, reason)];
                updates.push((path.clone(), Update { findings, ..Update::default() }));
            }
            _ => {}
        }
    }
    updates
}

fn update(files: &Files<'_>, moves: &Moves, config: &Config) -> Update {
    let (base, editor) = (Base::of(&config.path, moves), Editor::new(config));
    let mut file = Configuration { files, moves, config, base, editor, update: Update::default() };
    if config.path.file_name() == "package.json" {
        file.manifest(&config.root);
    } else if is_compilers(&config.path) {
        file.compiler(&config.root);
    } else {
        for string in literals(&config.root) {
            follow_setting(files, moves, &config.path, string.text, string.value.range.start)
                .inspect(|new| file.set(string, new));
        }
    }
    Update { edit: file.editor.finish(), ..file.update }
}

/// One configuration file, while it is being updated.
pub(super) struct Configuration<'a> {
    pub files: &'a Files<'a>,
    pub moves: &'a Moves,
    config: &'a Config,
    pub base: Base,
    pub editor: Editor,
    update: Update,
}

/// A string of a configuration.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub text: &'a str,
    pub value: &'a Value,
}

/// The strings in `value`, at any depth.
pub(super) fn literals(value: &Value) -> impl Iterator<Item = Literal<'_>> {
    value.strings().into_iter().map(|(text, value)| Literal { text, value })
}

impl Configuration<'_> {
    pub fn report(&mut self, code: Code, string: Literal<'_>, reason: String) {
        self.report_at(code, string.value.range.start, reason);
    }

    fn report_at(&mut self, code: Code, offset: u32, reason: String) {
        let (file, position) =
            (self.config.path.clone(), Lines::new(&self.config.text).position(offset));
        self.update.findings.push(code.at(Place { file, position }, reason));
    }

    pub fn set(&mut self, string: Literal<'_>, new: &str) {
        self.update.settled.push(string.value.range);
        let outcome = self.editor.replace(string.value, new);
        self.count(outcome, new);
    }

    /// Counts the edit that wrote the path `new`, or reports why there was none.
    pub fn count(&mut self, outcome: Result<(), Refusal>, new: &str) {
        match outcome {
            Ok(()) => self.update.paths += 1,
            Err(refusal) => {
                let reason = format!("This has to name {new:?}, but {refusal}.");
                self.report_at(findings::NAMED_ELSEWHERE, refusal.offset, reason);
            }
        }
    }

    pub fn follow(&self, text: &str, base: &Base, names: Names) -> Option<String> {
        follow(self.files, self.moves, text, base, names)
    }

    /// Updates each string in `value`, and returns them all as they will be.
    pub fn follow_all(&mut self, value: &Value, base: &Base, names: Names) -> Vec<String> {
        let follow = |string: Literal<'_>| {
            let new = self.follow(string.text, base, names);
            new.inspect(|new| self.set(string, new)).unwrap_or_else(|| string.text.to_owned())
        };
        literals(value).map(follow).collect()
    }

    /// Reports a moved file that the pattern `old` matches, and that none of `new` will.
    pub fn check_covers(&mut self, at: Literal<'_>, old: &str, new: &[String]) {
        let was_covered = covers(old, &self.base.old);
        let new: Vec<_> = new.iter().map(|pattern| covers(pattern, &self.base.new)).collect();
        let mut moved = self.moves.files.iter();
        if let Some((_, to)) =
            moved.find(|(from, to)| was_covered(from) && !new.iter().any(|it| it(to)))
        {
            self.report(findings::LEAVES_PATTERN, at, format!("{old:?} does not take in {to}."));
        }
    }

    pub fn follow_list(&mut self, value: &Value) {
        let new = self.follow_all(value, &self.base.clone(), Names::Path);
        literals(value).for_each(|it| self.check_covers(it, it.text, &new));
    }

    /// Only what the file says itself: a base is updated in its own turn.
    fn compiler(&mut self, root: &Value) {
        let base = self.base.clone();
        let options = root.get("compilerOptions");
        let objects = [root].into_iter().chain(options.found());
        for Property { name, value, .. } in objects.flat_map(Value::properties) {
            match name {
                "include" | "rootDir" => self.follow_list(value),
                "files" | "exclude" | "references" | "baseUrl" | "rootDirs" | "typeRoots"
                | "outDir" => {
                    self.follow_all(value, &base, Names::Path);
                }
                "extends" | "types" => {
                    for string in literals(value).filter(|it| is_relative(it.text)) {
                        if let Some(new) = self.follow(string.text, &base, Names::Module) {
                            self.set(string, &dotted(new));
                        }
                    }
                }
                "paths" => {
                    // Their targets start in `baseUrl`, if there is one.
                    let old = options.get("baseUrl").as_str().and_then(|url| base.old.join(url));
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
