//! Adds and removes the names that a file imports.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::{Range, RelPath, TextEditBuilder};
use regraft_base::error::Result;
use regraft_js::module::{Binding, Import, ImportForm, Module, StatementKind};
use regraft_js::project::is_relative;
use regraft_js::syntax::{Style, print};
use swc_atoms::Atom;

use super::lists::{kept, relist, with_name};
use super::{Drafts, statements};

static INLINE_TYPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"((?:^|,)\s*)type\s+").expect("it is valid"));

#[derive(Clone, Debug)]
pub struct NewImport {
    pub specifier: String,
    /// `None` for the whole module.
    pub name: Option<Atom>,
    /// `None` to load it and take nothing.
    pub local: Option<Atom>,
    pub is_type: bool,
    pub is_reexport: bool,
    /// Those that were about it in its old place.
    pub comments: Vec<String>,
}

impl NewImport {
    pub fn named(specifier: String, name: &Atom, is_type: bool) -> Self {
        Self {
            specifier,
            name: Some(name.clone()),
            local: Some(name.clone()),
            is_type,
            is_reexport: false,
            comments: Vec::new(),
        }
    }

    pub fn bare(specifier: String) -> Self {
        Self {
            specifier,
            name: None,
            local: None,
            is_type: false,
            is_reexport: false,
            comments: Vec::new(),
        }
    }

    /// `binding`, from another specifier.
    pub fn like(import: &Import, binding: &Binding, specifier: String) -> Self {
        let is_reexport = import.form == ImportForm::Reexport;
        Self {
            specifier,
            name: binding.name.clone(),
            local: Some(binding.local.clone()),
            is_type: binding.is_type,
            is_reexport,
            comments: Vec::new(),
        }
    }

    /// Like [`Self::like`], for one that takes the place of `binding`.
    pub fn replacing(
        module: &Module,
        import: &Import,
        binding: &Binding,
        specifier: String,
    ) -> Self {
        let source = module.source();
        // On the line of a binding, a comment is about that. On its own line, it is about the next.
        let subject = |comment: &Range| {
            let before = import.bindings.iter().rfind(|it| it.range.end <= comment.start);
            let on_line = before.filter(|it| source.line_breaks(it.range.end, comment.start) == 0);
            on_line
                .or(import.bindings.iter().find(|it| it.range.start >= comment.end))
                .or(before)
                .map(|it| it.range)
        };
        let end = if import.bindings.len() == 1 {
            source.trailing_end(import.range.end)
        } else {
            import.range.end
        };
        let own = source
            .comments_in(Range::new(import.range.start, end))
            .iter()
            .filter(|it| subject(it) == Some(binding.range));
        Self {
            comments: own.map(|it| it.of(source.text).to_owned()).collect(),
            ..Self::like(import, binding, specifier)
        }
    }

    /// Its text between braces, if it belongs there.
    fn item(&self, form: ImportForm, style: Style) -> Option<String> {
        let (name, local) = (self.name.as_ref()?, self.local.as_ref()?);
        match form {
            ImportForm::Reexport => Some(print::export_specifier(name, local, style)),
            _ if name == "default" => None,
            ImportForm::Import => Some(print::import_specifier(name, local, style)),
            ImportForm::Require => Some(print::property(name, local, style)),
        }
    }

    fn statement(&self, form: ImportForm, keyword: &str, style: Style) -> String {
        let (source, end) = (print::string(&self.specifier, style.quote), style.semicolon());
        if let (Some((name, local)), "var") = (self.name.as_ref().zip(self.local.as_ref()), keyword)
            && form == ImportForm::Require
        {
            return format!("var {local} = require({source}).{name}{end}");
        }
        let names = match (self.item(form, style), &self.local) {
            (Some(item), _) => print::braces(&[item], 0, style),
            (None, Some(local)) if self.name.is_none() && form != ImportForm::Require => {
                format!("* as {local}")
            }
            (None, Some(local)) => local.to_string(),
            (None, None) if form == ImportForm::Require => {
                return format!("require({source}){end}");
            }
            (None, None) => return format!("import {source}{end}"),
        };
        let kind = if self.is_type { "type " } else { "" };
        match form {
            ImportForm::Import => format!("import {kind}{names} from {source}{end}"),
            ImportForm::Reexport => format!("export {kind}{names} from {source}{end}"),
            ImportForm::Require => format!("{keyword} {names} = require({source}){end}"),
        }
    }
}

impl Drafts<'_> {
    /// `replaced` is the specifier that it is taken from so far, whose place in the order it gets.
    pub fn add_import(
        &mut self,
        path: &RelPath,
        new: &NewImport,
        replaced: Option<&str>,
    ) -> Result<()> {
        let (module, model) = (self.module(path)?, self.model(path)?);
        let (source, style) = (module.source(), model.style());
        let form = match new.is_reexport {
            true => ImportForm::Reexport,
            false if model.is_commonjs() => ImportForm::Require,
            false => ImportForm::Import,
        };
        let target = self.target(path, &new.specifier);
        let is_same = |it: &&Import| {
            it.form == form
                && (it.specifier == new.specifier
                    || target.is_some() && self.target(path, &it.specifier) == target)
        };
        // With comments, it gets a line of its own.
        let mut same = module.imports.iter().filter(is_same).filter(|_| new.comments.is_empty());
        if new.local.is_none() && same.clone().any(|it| module.loads(it)) {
            return Ok(());
        }
        let inlines_types =
            model.imports.iter().any(|it| !it.is_type && it.bindings.iter().any(|it| it.is_type));
        let fits = |it: &&Import| it.is_type == new.is_type || !it.is_type && inlines_types;
        if let Some((item, import)) = new
            .item(form, style)
            .zip(same.clone().filter(fits).find(|it| it.listed().next().is_some()))
        {
            let (list, old) = (
                import.list.unwrap_or_default(),
                Vec::from_iter(import.listed().map(|it| it.range)),
            );
            let item = if new.is_type && !import.is_type { format!("type {item}") } else { item };
            return self.replace(
                &module,
                list,
                relist(source, list, &old, &with_name(source, &old, item)),
            );
        }
        let is_default_alone = |it: &&Import| {
            form == ImportForm::Import
                && !it.is_type
                && matches!(&it.bindings[..], [only] if only.name.as_deref() == Some("default"))
                && it.list.is_none()
        };
        if let Some((item, import)) =
            new.item(form, style).filter(|_| !new.is_type).zip(same.find(is_default_alone))
        {
            return self.replace(
                &module,
                Range::empty(import.bindings[0].range.end),
                format!(", {}", print::braces(&[item], 0, style)),
            );
        }

        let statement =
            new.statement(form, if model.index.keeps_to_es5() { "var" } else { "const" }, style);
        let (statement, newline) =
            ([&[statement], &new.comments[..]].concat().join(" "), style.newline);
        match self.neighbour(&module, new, form, replaced) {
            Some((import, true)) => {
                let gap = newline.repeat(1 + usize::from(new.is_reexport && import.form != form));
                let text = format!("{gap}{}{statement}", source.indentation(import.range.start));
                self.replace(&module, Range::empty(source.trailing_end(import.range.end)), text)
            }
            Some((import, false)) => {
                let is_first = module.statements[0].range == import.range;
                let start = if is_first {
                    import.range.start
                } else {
                    statements::with_comments(&module, import.range).start
                };
                self.replace(
                    &module,
                    Range::empty(start),
                    format!("{statement}{newline}{}", source.indentation(start)),
                )
            }
            None => {
                let at = statements::top(&module);
                let (before, after) = (source.slice(0, at), source.slice(at, source.end()));
                let indentation =
                    &after[..after.len() - after.trim_start_matches([' ', '\t']).len()];
                let lead = if before.is_empty() || before.ends_with(['\n', '\u{feff}']) {
                    ""
                } else {
                    newline
                };
                let gap = if after.is_empty() { "" } else { newline };
                self.replace(
                    &module,
                    Range::empty(at),
                    format!("{lead}{indentation}{statement}{newline}{gap}"),
                )
            }
        }
    }

    /// The import to stand beside, and whether after it. Packages come before aliases, parents and siblings.
    fn neighbour<'m>(
        &self,
        module: &'m Module,
        new: &NewImport,
        form: ImportForm,
        replaced: Option<&str>,
    ) -> Option<(&'m Import, bool)> {
        let rank = |specifier: &str| match specifier {
            _ if specifier.starts_with("node:") => 0,
            _ if specifier.starts_with("..") => 3,
            _ if is_relative(specifier) => 4,
            _ => 1 + u8::from(self.target(&module.path, specifier).is_some()),
        };
        let of_form = module
            .imports
            .iter()
            .filter(|it| (it.form == ImportForm::Reexport) == (form == ImportForm::Reexport));
        // A `require` further down may come too late.
        let first_code = module
            .statements
            .iter()
            .find(|it| it.kind > StatementKind::Import)
            .map_or(u32::MAX, |it| it.range.start);
        let leading: Vec<_> = of_form
            .clone()
            .filter(|it| it.range.start < first_code || form != ImportForm::Require)
            .collect();
        let anchor = of_form.clone().find(|it| Some(&*it.specifier) == replaced);
        let peers: Vec<_> = leading
            .iter()
            .copied()
            .filter(|it| rank(&it.specifier) == rank(&new.specifier))
            .collect();
        let key = |specifier: &str| specifier.to_lowercase().replace('/', "\0");
        let minds_order = module.imports.iter().any(Import::is_bare) || form == ImportForm::Require;
        let sorted_place =
            || match peers.iter().rfind(|it| key(&it.specifier) <= key(&new.specifier)) {
                Some(before) => Some((*before, true)),
                None => Some((*peers.first()?, false)),
            };
        let last = || {
            leading
                .iter()
                .rfind(|it| rank(&it.specifier) <= rank(&new.specifier))
                .map(|it| (*it, true))
        };
        match anchor {
            None if minds_order && !leading.is_empty() && form != ImportForm::Require => {
                leading.last().map(|it| (*it, true))
            }
            Some(anchor) if minds_order => Some((anchor, true)),
            _ if !peers.is_empty() && peers.is_sorted_by_key(|it| key(&it.specifier)) => {
                sorted_place()
            }
            Some(anchor) => Some((anchor, true)),
            None => last()
                .or(leading.first().map(|it| (*it, false)))
                .or_else(|| module.imports.last().filter(|_| new.is_reexport).map(|it| (it, true))),
        }
    }

    /// Removes the bindings for which `goes` holds. With `keeps_effects`, a module that is loaded for what
    /// it does goes on being loaded.
    pub fn remove_imports(
        &mut self,
        path: &RelPath,
        keeps_effects: bool,
        goes: impl Fn(&Import, &Binding) -> bool,
    ) -> Result<()> {
        loop {
            let module = self.module(path)?;
            let found = module.imports.iter().find_map(|import| {
                Some((import, import.bindings.iter().position(|it| goes(import, it))?))
            });
            let Some((import, position)) = found else { return Ok(()) };
            let (source, binding) = (module.source(), &import.bindings[position]);
            let listed = Vec::from_iter(import.listed().map(|it| it.range));
            match (listed.iter().position(|it| *it == binding.range), import.list) {
                _ if import.bindings.len() == 1 => {
                    self.remove_statement(&module, import, keeps_effects)?
                }
                (Some(at), Some(list)) if listed.len() > 1 => {
                    let mut items = kept(source, &listed);
                    items.remove(at);
                    let mut text = relist(source, list, &listed, &items);
                    // `import { type A }` would load the module for nothing.
                    let mut left = import.bindings.iter().filter(|it| it.range != binding.range);
                    let mut edit = TextEditBuilder::default();
                    if !binding.is_type
                        && left.all(|it| it.is_type)
                        && source.comments_in(list).is_empty()
                        && !self.is_needed_for_effects(&module, import)
                    {
                        text = INLINE_TYPE.replace_all(&text, "$1").into_owned();
                        edit.insert(list.start - 1, "type ");
                    }
                    edit.replace(list, text);
                    self.edit(&module, edit)?;
                }
                // One of `a, { b }` or of `a, * as b`.
                (_, list) if position > 0 => {
                    self.replace(
                        &module,
                        Range::new(
                            import.bindings[0].range.end,
                            list.map_or(binding.range.end, |it| it.end + 1),
                        ),
                        "",
                    )?;
                }
                (_, list) => {
                    self.replace(
                        &module,
                        Range::new(
                            binding.range.start,
                            list.map_or(import.bindings[1].range.start, |it| it.start - 1),
                        ),
                        "",
                    )?;
                }
            }
        }
    }

    pub fn remove_statement(
        &mut self,
        module: &Module,
        import: &Import,
        keeps_effects: bool,
    ) -> Result<()> {
        let is_type = import.is_type || import.bindings.iter().all(|it| it.is_type);
        if keeps_effects && !is_type && self.is_needed_for_effects(module, import) {
            let bare = NewImport::bare(import.specifier.clone()).statement(
                import.form,
                "",
                self.style(&module.path)?,
            );
            return self.replace(module, import.range, bare);
        }
        // A comment above an import is mostly about the file, or about a group of them.
        let whole = statements::with_comments(module, import.range);
        let is_directive =
            Range::new(whole.start, import.range.start).of(&module.text).contains(['@', '-'])
                && module.statements[0].range != import.range;
        let (range, text) = statements::removal(
            module,
            Range::new(if is_directive { whole.start } else { import.range.start }, whole.end),
        );
        self.replace(module, range, text)
    }

    /// Removes the imports that the steps so far have left with no use.
    pub fn drop_freed_imports(&mut self, path: &RelPath) -> Result<()> {
        let (before, after) = (self.original(path)?.used_names(), self.module(path)?.used_names());
        self.remove_imports(path, true, |import, it| {
            import.form != ImportForm::Reexport
                && before.contains(&it.local)
                && !after.contains(&it.local)
        })
    }
}
