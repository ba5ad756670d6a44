//! Text that seems to name what moves, where regraft cannot tell how it is read.

use std::collections::BTreeMap;

use rayon::prelude::*;
use regraft_base::edit::{Finding, Lines, Place, Range, RelPath};
use regraft_base::workspace::Kind;
use regraft_js::components::{Component, is_component};
use regraft_js::project::script::{Word, words};
use regraft_js::project::{Resolved, Rules, is_relative, module_stem};
use regraft_js::symbols::blind_spots::{import_name, is_documentation, is_page};
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::findings;

use super::Trees;
use super::configuration::is_configuration;
use super::moves::start_of;
use super::spelling::{Base, split_glob};
use super::urls::STYLESHEETS;

const TEXT_EXTENSIONS: &str = "bash css ejs gyp hbs htm html json json5 jsonc less mdx mk opts pug sass scss sh styl tf toml yaml yml";

impl Trees<'_> {
    /// Whether `word`, as a path from `base`, names something that it will not name after the move.
    pub(super) fn goes_stale(&self, word: &str, base: &Base) -> bool {
        let word = split_glob(word).map_or(word, |(folders, _)| folders).trim_start_matches('/');
        if word.is_empty() {
            return false;
        }
        let Some(old) = base.old.join(word) else { return false };
        let new = base.new.join(word);
        if self.files.workspace.kind(old.as_str()).is_some() {
            return new != Some(self.moves.path(&old));
        }
        let module = self.files.project.probe(&old);
        module.is_some_and(|it| {
            new.and_then(|new| self.after.probe(&new)).as_ref() != Some(self.moves.file(&it))
        })
    }

    pub(super) fn working_bases(&self, file: &RelPath) -> Vec<Base> {
        let folders = self.files.working_folders(file).into_iter();
        folders.map(|old| Base { new: self.moves.path(&old), old }).collect()
    }

    /// The folders whose files a site serves from its root.
    fn static_bases(&self, file: &RelPath) -> impl Iterator<Item = Base> {
        let bases = self.working_bases(file).into_iter();
        bases.flat_map(|it| {
            ["public", "static"]
                .map(|name| Base { old: it.old.child(name), new: it.new.child(name) })
        })
    }

    /// `lib/api.handler` names an export of `lib/api.js`.
    fn handler_goes_stale(&self, word: &str, base: &Base) -> bool {
        let Some((module, export)) = word.rsplit_once('.') else { return false };
        let is_file = TEXT_EXTENSIONS.split(' ').chain(["", "md", "txt"]).any(|it| it == export)
            || base
                .old
                .join(word)
                .is_some_and(|it| self.files.workspace.kind(it.as_str()).is_some());
        let target = base.old.join(module).and_then(|it| self.files.project.probe(&it));
        !is_file
            && target.is_some_and(|it| self.files.id(&it).is_some())
            && self.goes_stale(module, base)
    }

    /// The first word of `text` that goes stale, as a path from `file` or from a package around it.
    ///
    /// With `has_imports`, as in MDX, a word may also be an alias such as `@/a`.
    pub(super) fn stale_mention<'t>(
        &self,
        file: &RelPath,
        text: &'t str,
        has_imports: bool,
    ) -> Option<Word<'t>> {
        let (own, name) = (Base::of(file, self.moves), import_name(&self.moves.from));
        let stem = module_stem(self.moves.from.file_name());
        let is_moved = own.old != own.new;
        let is_stylesheet = STYLESHEETS.contains(&file.extension());
        // A URL starts in its file's folder, with or without a dot.
        let has_urls = is_stylesheet || is_page(file) || is_component(file);
        let names_handlers = self.files.id(file).is_none() && !has_urls && !is_documentation(file);
        let is_stale = |word: &str| {
            let word = word.trim_start_matches(['!', '[']).trim_end_matches(']');
            let word = match word.split_once(['?', '#']) {
                Some((path, _)) if has_urls => path,
                _ => word,
            };
            let is_named = word.contains(name) || word.contains(stem);
            let starts_here = is_relative(word) || has_urls && !word.starts_with('/');
            if !word.contains(['/', '.']) || !(is_named || starts_here && (is_moved || has_imports))
            {
                return false;
            }
            let is_stale_in = |base: &Base| {
                self.goes_stale(word, base) || names_handlers && self.handler_goes_stale(word, base)
            };
            ((starts_here || !is_moved || has_imports) && is_stale_in(&own))
                || self.working_bases(file).iter().any(is_stale_in)
                || (has_imports && self.alias_goes_stale(file, word))
                || (has_urls
                    && word.starts_with('/')
                    && self.static_bases(file).any(|it| is_stale_in(&it)))
        };
        words(text).find(|word| is_stale(word.text))
    }

    /// A patch cannot point a symbolic link elsewhere.
    pub(super) fn broken_links(&self) -> Vec<Finding> {
        let workspace = self.files.workspace;
        let finding = |(link, _): &(RelPath, Kind)| {
            let written = workspace.root().join(link.as_str()).read_link().ok()?;
            let target = match written.strip_prefix(workspace.root()) {
                Ok(inside) => RelPath::new(inside.to_str()?)?,
                Err(_) => link.sibling(written.to_str()?)?,
            };
            let moved = Some(self.moves.path(&target)).filter(|it| *it != target)?;
            let reason = format!("This symbolic link points at {target}, which moves to {moved}.");
            Some(findings::NAMED_ELSEWHERE.at(start_of(link), reason))
        };
        workspace.entries().iter().filter(|it| it.1 == Kind::Symlink).filter_map(finding).collect()
    }

    /// An alias that does not resolve may be one that only a bundler knows.
    fn alias_goes_stale(&self, file: &RelPath, word: &str) -> bool {
        match self.files.project.resolve_source(file, word, Rules::Import) {
            Resolved::Own(target) => {
                let wanted = Resolved::Own(self.moves.file(&target).clone());
                self.after.resolve_source(self.moves.file(file), word, Rules::Import) != wanted
            }
            Resolved::Missing => word.starts_with(['@', '~', '$']) && word.contains('/'),
            Resolved::Foreign(_) | Resolved::Builtin(_) => false,
        }
    }

    pub(super) fn mention_in_string(&self, file: FileId, range: Range) -> Option<Finding> {
        let (path, text) = (self.files.path(file), range.of(self.files.text(file)));
        let from = &self.moves.from;
        // The `'a.js'` of `path.join(somewhere, 'a.js')`.
        let is_name = text == from.file_name()
            && text != self.moves.to.file_name()
            && (text.contains('.') || path.stem().ends_with("config"));
        let word = if is_name { text } else { self.stale_mention(path, text, false)?.text };
        let is_named = word.contains(import_name(from)) || word.contains(from.file_name());
        is_named.then(|| findings::NAMED_ELSEWHERE.at(self.files.place(file, range), reason(word)))
    }

    pub(super) fn mentions_in_other_files(
        &self,
        settled: &BTreeMap<RelPath, Vec<Range>>,
    ) -> Vec<Finding> {
        let workspace = self.files.workspace;
        let is_text = |path: &&RelPath| {
            let is_known = TEXT_EXTENSIONS.split(' ').any(|known| known == path.extension());
            let is_plain = path.extension().is_empty() && self.files.id(path).is_none();
            (is_known || is_plain || is_documentation(path) || is_component(path))
                && !is_configuration(path)
                && !path.stem().ends_with("lock")
        };
        let finding = |path: &&RelPath| {
            let text = workspace.read(path).ok().filter(|text| text.invalid_at.is_none())?;
            let code = if is_component(path) { code_of(path, &text.content) } else { Vec::new() };
            let prose =
                without(&text.content, code.iter().chain(settled.get(*path).into_iter().flatten()));
            let Word { text: word, offset, .. } =
                self.stale_mention(path, &prose, path.extension() == "mdx")?;
            let (file, position) =
                ((*path).clone(), Lines::new(&text.content).position(offset as u32));
            Some(match path {
                _ if is_documentation(path) => {
                    findings::STALE_DOC.at(Place { file, position }, reason(word))
                }
                _ => findings::NAMED_ELSEWHERE.at(Place { file, position }, reason(word)),
            })
        };
        let texts: Vec<_> = workspace.files().filter(is_text).collect();
        texts.par_iter().filter_map(finding).collect()
    }
}

/// The parts of a component whose paths are updated.
fn code_of(path: &RelPath, text: &str) -> Vec<Range> {
    let component = Component::read_leniently(path, text);
    let expressions = component.expressions.iter().map(|it| it.range);
    component.blocks.iter().chain(&component.assets).copied().chain(expressions).collect()
}

fn without<'a>(text: &str, ranges: impl Iterator<Item = &'a Range>) -> String {
    let mut rest = text.as_bytes().to_owned();
    ranges.for_each(|range| rest[range.start as usize..range.end as usize].fill(b' '));
    String::from_utf8_lossy(&rest).into_owned()
}

fn reason(word: &str) -> String {
    format!("{:?} may no longer lead where it did.", regraft_base::wording::excerpt(word, 120))
}
