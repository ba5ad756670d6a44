//! The paths in `package.json`: entries, lists and the settings of tools.

use regraft_base::edit::RelPath;
use regraft_js::config::{Property, Value};
use regraft_js::project::{ENTRY_FIELDS, Format, is_relative, module_stem, substitute};
use regraft_js::symbols::findings;

use super::configuration::{Configuration, Literal, dotted, literals};
use super::settings::Names;
use super::specifiers::shared_roots;
use super::spelling::Ending;

/// The keys whose strings are never paths.
const PROSE: &str = "author bugs contributors description engines funding homepage keywords \
    license name packageManager repository version";

impl Configuration<'_> {
    pub(super) fn manifest(&mut self, root: &Value) {
        let base = self.base.clone();
        for Property { name: key, value, .. } in root.properties() {
            let strings = literals(value);
            match key {
                "files" | "workspaces" => self.follow_list(value),
                "directories" | "man" => drop(self.follow_all(value, &base, Names::Path)),
                "scripts" => strings.for_each(|command| self.command(command)),
                "exports" | "imports" => {
                    strings.filter(|it| is_relative(it.text)).for_each(|it| self.entry(it, key));
                }
                _ if key == "bin" || ENTRY_FIELDS.contains(&key) => {
                    strings.chain(keys_that_are_paths(value)).for_each(|it| self.entry(it, key));
                }
                _ if PROSE.split(' ').any(|prose| prose == key) => {}
                _ => strings.for_each(|it| self.setting(it, key.ends_with("ependencies"))),
            }
        }
        self.keep_default_entry(root);
    }

    /// A string under a key that is not known, such as `"nyc": { "include": ["lib/**"] }`.
    fn setting(&mut self, string: Literal<'_>, is_dependency: bool) {
        let text = string.text;
        let is_path = match is_dependency {
            true => text.starts_with("file:") || text.starts_with("link:"),
            false => text.contains(['/', '.']),
        };
        if text.contains(' ') && !is_dependency {
            self.command(string);
        } else if is_path && let Some(new) = self.follow(text, &self.base, Names::PathOrModule) {
            self.set(string, &new);
        }
    }

    fn entry(&mut self, string: Literal<'_>, key: &str) {
        let Some(old) = self.base.old.join(string.text) else { return };
        if let Some(new) = self.follow(string.text, &self.base, Names::Module) {
            if new.starts_with("..") {
                self.report(
                    findings::PUBLIC_API,
                    string,
                    format!("{new:?} is outside the package."),
                );
            }
            return self.set(string, &if is_relative(string.text) { dotted(new) } else { new });
        }
        if old.as_str().contains('*') {
            if key == "exports" && self.base.old == self.base.new {
                self.check_exported_pattern(string, &old);
            }
        } else if self.files.project.probe(&old).is_none() || self.files.workspace.is_ignored(&old)
        {
            self.built_entry(string, &old);
        }
    }

    /// With `"./*": "./lib/*.js"`, a file's path is the name that users import it by.
    fn check_exported_pattern(&mut self, string: Literal<'_>, pattern: &RelPath) {
        let subpath = |file: &RelPath| substitute(pattern.as_str(), "*", file.as_str());
        let mut moved = self.moves.files.iter();
        if let Some((from, _)) =
            moved.find(|(from, to)| subpath(from).is_some() && subpath(from) != subpath(to))
        {
            self.report(findings::PUBLIC_API, string, format!("This exports {from} by its path."));
        }
    }

    /// `"main": "dist/a.js"` follows `src/a.ts`, from which it is built.
    fn built_entry(&mut self, string: Literal<'_>, output: &RelPath) {
        let Some(source) = self.files.project.source_of(output) else { return };
        if !self.moves.files.contains_key(&source) || self.base.old != self.base.new {
            return;
        }
        match self.new_output(output, &source) {
            Some(new) if new == *output => {}
            Some(new) => self.set(string, &self.base.plain_way(string.text, &new, self.moves)),
            None => {
                let reason = format!("This may be built from {source}.");
                self.report(findings::NAMED_ELSEWHERE, string, reason);
            }
        }
    }

    /// Where tsc will write `output` once `source` has moved. No other tool's layout is known.
    fn new_output(&self, output: &RelPath, source: &RelPath) -> Option<RelPath> {
        let (project, moved) = (&self.files.project, self.moves.file(source));
        let tsconfig = project.tsconfig_of(project.package(project.package_at(&self.base.old)?))?;
        let keeps_extension =
            Format::fixed_by(source.extension()) == Format::fixed_by(moved.extension());
        if !output.is_within(tsconfig.out_dir.as_ref()?) || !keeps_extension {
            return None;
        }
        let root = self.source_root(tsconfig)?;
        let bare = Ending::Bare.spell(output);
        let mut cuts = shared_roots(bare.as_str(), &Ending::Bare.spell(source)).into_iter();
        let (start, _) = cuts.find(|(_, shared)| *shared == root)?;
        let tail = Ending::Bare.spell(moved).below(&self.moves.path(&root))?.to_owned();
        let extension = &output.file_name()[module_stem(output.file_name()).len()..];
        RelPath::new(&format!("{start}{tail}{extension}"))
    }

    /// With no entry named, a package is its `index.js`.
    fn keep_default_entry(&mut self, root: &Value) {
        let is_private = root.get("private").as_bool() == Some(true);
        let is_application = is_private && self.base.old.is_root();
        let is_loaded = !root.get("name").is_absent() && !is_application;
        if let Some(moved) = self.moves.files.get(&self.base.old.child("index.js"))
            && let Some(main) = moved.below(&self.base.new).filter(|main| *main != "index.js")
            && is_loaded
            && root.get("main").is_absent()
            && root.get("exports").is_absent()
        {
            let outcome =
                self.editor.set(root, &["main"], main, &["name", "version", "description"]);
            self.count(outcome, main);
        }
    }
}

/// The keys of `"browser": { "./a.js": "./a.browser.js" }`.
fn keys_that_are_paths(value: &Value) -> impl Iterator<Item = Literal<'_>> {
    let keys = value.properties().into_iter().map(|it| Literal { text: it.name, value: it.key });
    keys.filter(|key| is_relative(key.text))
}
