//! The paths in `package.json`: entries, lists, commands and the settings of tools.

use jsonc_parser::ast::{Object, StringLit, Value};
use regraft_base::edit::RelPath;
use regraft_js::modules::{ENTRY_FIELDS, Format, is_relative, module_stem, substitute};
use regraft_js::symbols::findings;
use regraft_js::syntax::json;

use super::configuration::{Configuration, Names, dotted};
use super::mentions::words;
use super::specifiers::shared_roots;
use super::spelling::{Ending, split_glob};

const PROSE: &str = "author bugs contributors description engines funding homepage keywords \
    license name packageManager repository version";
/// Commands whose plain words are folders. To `npm run test` or `vite build` they are not.
const TAKE_FOLDERS: &str =
    "ava babel eslint jest mocha nodemon prettier rimraf standard tap tape xo";

impl Configuration<'_> {
    pub(super) fn manifest(&mut self, root: &Object<'_>) {
        let base = self.base.clone();
        for property in &root.properties {
            let (key, value) = (property.name.as_str(), &property.value);
            let strings = json::strings(value).into_iter();
            match key {
                "files" | "workspaces" => self.follow_list(value),
                "directories" | "man" => drop(self.follow_all(value, &base, Names::Path)),
                "scripts" => strings.for_each(|command| self.command(command)),
                "exports" | "imports" => {
                    strings.filter(|it| is_relative(&it.value)).for_each(|it| self.entry(it, key));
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

    fn setting(&mut self, string: &StringLit<'_>, is_dependency: bool) {
        let text = &*string.value;
        let is_path = match is_dependency {
            true => text.starts_with("file:") || text.starts_with("link:"),
            false => text.contains(['/', '.']),
        };
        if text.contains(' ') && !is_dependency {
            self.command(string);
        } else if let Some(new) =
            self.follow(text, &self.base, Names::PathOrModule).filter(|_| is_path)
        {
            self.set(string, &new);
        }
    }

    fn entry(&mut self, string: &StringLit<'_>, key: &str) {
        let Some(old) = self.base.old.join(&string.value) else { return };
        if let Some(new) = self.follow(&string.value, &self.base, Names::Module) {
            if new.starts_with("..") {
                self.report(
                    findings::PUBLIC_API,
                    string,
                    format!("{new:?} is outside the package."),
                );
            }
            return self.set(string, &if is_relative(&string.value) { dotted(new) } else { new });
        }
        if old.as_str().contains('*') {
            let matches = |it: &RelPath| substitute(old.as_str(), "*", it.as_str());
            let mut moved = self
                .moves
                .files
                .iter()
                .filter(|_| key == "exports" && self.base.old == self.base.new);
            if let Some((from, _)) =
                moved.find(|(from, to)| matches(from).is_some() && matches(from) != matches(to))
            {
                self.report(
                    findings::PUBLIC_API,
                    string,
                    format!("This exports {from} by its path."),
                );
            }
        } else if self.files.resolver.probe(&old).is_none() || self.files.workspace.is_ignored(&old)
        {
            self.built_entry(string, &old);
        }
    }

    /// An entry that a build makes from a source that moves.
    fn built_entry(&mut self, string: &StringLit<'_>, output: &RelPath) {
        let resolver = &self.files.resolver;
        let Some(source) = resolver.source_of(output) else { return };
        let Some(moved) = self.moves.files.get(&source).filter(|_| self.base.old == self.base.new)
        else {
            return;
        };
        // Only tsc is known to lay its output out as the sources are.
        let (folder, root) =
            resolver.strict().compiler_folders(&self.base.old.child("tsconfig.json"));
        let root = root.or_else(|| self.inferred_root());
        let (bare, old) = (Ending::Bare.spell(output), Ending::Bare.spell(&source));
        let extension = &output.file_name()[module_stem(output.file_name()).len()..];
        let new = shared_roots(bare.as_str(), &old).into_iter().find_map(|(start, shared)| {
            let is_mirror = folder.as_ref().is_some_and(|it| output.is_within(it))
                && root.as_ref() == Some(&shared)
                && Format::fixed_by(source.extension()) == Format::fixed_by(moved.extension());
            let tail = Ending::Bare.spell(moved).below(&self.moves.path(&shared))?.to_owned();
            RelPath::new(&format!("{start}{tail}{extension}")).filter(|_| is_mirror)
        });
        match new {
            Some(new) if new == *output => {}
            Some(new) => self.set(string, &self.base.plain_way(&string.value, &new, self.moves)),
            None => self.report(
                findings::NAMED_ELSEWHERE,
                string,
                format!("This may be built from {source}."),
            ),
        }
    }

    /// With no entry named, a package is its `index.js`.
    fn keep_default_entry(&mut self, root: &Object<'_>) {
        let is_private = root.get_boolean("private").is_some_and(|it| it.value);
        let is_loaded = root.get("name").is_some() && !(is_private && self.base.old.is_root());
        if let Some(moved) = self.moves.files.get(&self.base.old.child("index.js"))
            && let Some(main) = moved.below(&self.base.new).filter(|main| *main != "index.js")
            && is_loaded
            && root.get("main").or(root.get("exports")).is_none()
        {
            self.editor.set(root, "main", &json::quoted(main), &["name", "version", "description"]);
            self.update.paths += 1;
        }
    }

    fn command(&mut self, string: &StringLit<'_>) {
        let text = &*string.value;
        let (mut new, mut copied, mut patterns) = (String::new(), 0, Vec::new());
        for (offset, word) in words(text) {
            let followed = self.follow(
                word,
                &self.base,
                if word.contains('/') { Names::PathOrModule } else { Names::Path },
            );
            if split_glob(word).is_some() {
                patterns.push((word, followed.clone().unwrap_or_else(|| word.to_owned())));
            }
            let Some(followed) = followed else { continue };
            let command = text[..offset].rsplit(['&', ';', '|']).next().unwrap_or("");
            let last = command.split_whitespace().next_back();
            if matches!(last, None | Some("run" | "npm" | "pnpm" | "yarn")) && !word.contains('/') {
                continue;
            }
            let takes_folders =
                words(command).any(|(_, it)| TAKE_FOLDERS.split(' ').any(|known| known == it));
            let changes_folder =
                words(&text[..offset]).any(|(_, it)| it == "cd") && last != Some("cd");
            let needs_no_quotes =
                words(&followed).eq([(0, &*followed)]) && !followed.contains(['$', '!']);
            if (word.contains(['/', '.']) || takes_folders) && !changes_folder && needs_no_quotes {
                new.extend([&text[copied..offset], &followed]);
                copied = offset + word.len();
            } else {
                self.report(
                    findings::NAMED_ELSEWHERE,
                    string,
                    format!("{word:?} may have to become {followed:?}."),
                );
            }
        }
        if copied > 0 {
            self.set(string, &format!("{new}{}", &text[copied..]));
        }
        let after: Vec<_> = patterns.iter().map(|(_, new)| new.clone()).collect();
        patterns.iter().for_each(|(old, _)| self.check_covers(string, old, &after));
    }
}

/// `browser` maps one file to another.
fn keys_that_are_paths<'v, 'a>(value: &'v Value<'a>) -> impl Iterator<Item = &'v StringLit<'a>> {
    let properties = value.as_object().into_iter().flat_map(|object| &object.properties);
    properties.filter_map(|property| match &property.name {
        jsonc_parser::ast::ObjectPropName::String(key) if is_relative(&key.value) => Some(key),
        _ => None,
    })
}
