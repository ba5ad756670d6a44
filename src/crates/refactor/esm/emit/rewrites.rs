//! Writes an import in the form that the plan has chosen for it.
//!
//! ```ts
//! import { Pool, types } from 'pg';   // import pg from 'pg'; import Pool = pg.Pool; const { types } = pg;
//! hostname();                         // os.hostname();
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{Import, ImportedName, Position, Site, SiteKind};
use regraft_js::syntax::print;

use super::Emitter;
use super::import_block::ImportLine;
use super::scope::name_for_path;
use crate::esm::construct::Construct;
use crate::esm::plan::rewrites::{Binding, Object, Rewrite, Source};

/// Lint rules that object to `const { Pool, query } = pg`, and not to `pg.query`.
const RULES_ON_CONSTANTS: [&str; 2] = ["unbound-method", "naming-convention"];

/// The statements that take the place of one import.
struct Draft<'r> {
    site: &'r Site,
    import: &'r Import,
    rewrite: &'r Rewrite,
    /// With its specifier, and no names.
    line: ImportLine,
    /// What the module would be called.
    base: String,
    object: String,
    /// The namespace in which the module's types are, once something needs it.
    types: Option<String>,
    imports: Vec<String>,
    aliases: Vec<String>,
    constants: Vec<String>,
    exports: Vec<String>,
}

impl Draft<'_> {
    /// Whether the object is imported, and so is a namespace of types too.
    fn is_namespace(&self) -> bool {
        !matches!(self.rewrite.object, Object::Merged | Object::Required(_))
    }

    fn declare(&mut self, declaration: String) {
        if self.import.is_export {
            self.exports.push(format!("export {declaration}"));
        } else if declaration.starts_with("import") {
            self.aliases.push(declaration);
        } else {
            self.constants.push(declaration);
        }
    }
}

impl Emitter<'_> {
    pub(super) fn rewrite_import(
        &mut self,
        site: &Site,
        import: &Import,
        line: ImportLine,
        rewrite: &Rewrite,
    ) {
        let base = name_for_path(site.specifier.fixed().unwrap_or_default());
        let (object, types, imports, aliases, constants, exports) = Default::default();
        let mut draft = Draft {
            site,
            import,
            rewrite,
            line,
            base,
            object,
            types,
            imports,
            aliases,
            constants,
            exports,
        };
        if rewrite
            .names
            .iter()
            .all(|it| matches!(it.source, Source::AsWritten | Source::MarkedAsType))
        {
            return self.mark_foreign_types(site, &draft);
        }
        self.import_object(&mut draft);
        self.take_names(&mut draft);

        let Draft { imports, aliases, constants, exports, .. } = draft;
        let semicolon = self.style.semicolon();
        let ended = |all: Vec<String>| all.into_iter().map(move |it| it + semicolon);
        let mut imports: Vec<_> = ended(imports).collect();
        if self.opens_file(site) {
            self.block.aliases.extend(ended(aliases));
            self.block.prelude.extend(ended(constants));
        } else {
            imports.extend(ended(aliases).chain(ended(constants)));
        }
        if let Some(first) = self.first_reexport().filter(|it| it.start < site.range.start)
            && import.is_export
        {
            let moved = imports.extract_if(.., |it| it.starts_with("import"));
            let start = self.source.attached_start(first.start);
            self.buffer.insert(start, moved.map(|it| it + self.style.newline).collect::<String>());
        }
        let separator = [self.style.newline, self.source.indentation(site.range.start)].concat();
        if imports.is_empty() && self.source.comments_in(site.range).is_empty() {
            self.block.dropped.push(site.range);
        } else {
            self.buffer.replace(site.range, &imports.join(&separator));
        }
        ended(exports).for_each(|it| self.buffer.append(it));
    }

    fn opens_file(&self, site: &Site) -> bool {
        self.block.statements.binary_search(&site.range).is_ok()
    }

    fn first_reexport(&self) -> Option<Range> {
        let mut sites = self.facts.sites.iter();
        Some(sites.find(|it| it.import().is_some_and(|import| import.is_export))?.range)
    }

    /// The name under which another import at the top of the file has the same object.
    fn known_object(&self, draft: &Draft<'_>, places: &[Range]) -> Option<String> {
        let written = self.module.sites().find_map(|(id, site, _)| {
            let is_same = site.specifier == draft.site.specifier && self.opens_file(site);
            let import = site.import().filter(|it| is_same && !it.type_only && !it.is_export)?;
            let name = match &self.plan.load(self.id, id).link()?.rewrite {
                None => {
                    import.default.as_ref().filter(|_| matches!(site.kind, SiteKind::Import(_)))
                }
                Some(other) if matches!(other.object, Object::Default) => {
                    other.names.iter().find(|it| it.source == Source::Whole).map(|it| &it.name)
                }
                Some(_) => None,
            };
            Some(name?.local.to_string())
        });
        let known = written.or_else(|| self.block.objects.get(&draft.line.specifier).cloned())?;
        let fits = matches!(draft.rewrite.object, Object::Default)
            && (draft.import.is_export || self.opens_file(draft.site))
            && !self.scope.is_hidden(&known, places, None);
        fits.then_some(known)
    }

    fn mark_foreign_types(&mut self, site: &Site, draft: &Draft<'_>) {
        self.buffer.replace(site.argument, &draft.line.specifier);
        for binding in draft.rewrite.names.iter().filter(|it| it.source == Source::MarkedAsType) {
            self.buffer.insert(binding.name.range.start, "type ");
        }
    }

    /// Declares the object, and imports the names that are not taken from it.
    fn import_object(&mut self, draft: &mut Draft<'_>) {
        let Draft { import, rewrite, .. } = *draft;
        let is_taken = |it: &Binding| it.source.needs_object();
        let has_value = rewrite.names.iter().any(|it| is_taken(it) && it.is_value);
        let has_whole = rewrite.names.iter().any(|it| it.source == Source::Whole);
        let stays = |name: &&ImportedName| {
            rewrite.names.iter().any(|it| it.name == **name && it.source == Source::AsWritten)
        };
        let default = import.default.as_ref().filter(stays).map(|it| it.local.to_string());
        let whole =
            rewrite.names.iter().find(|it| it.source == Source::Whole && it.name.symbol.is_some());
        let own = default.clone().or(whole.map(|it| it.name.local.to_string()));
        let places: Vec<_> =
            import.all_names().flat_map(|it| &it.references).map(|it| it.0).collect();
        let known = own.is_none().then(|| self.known_object(draft, &places)).flatten();
        let needs_default = known.is_none() && (has_value || has_whole);
        draft.object = own.or(known).unwrap_or_else(|| {
            self.scope.fresh(&[&draft.base, &format!("{}Module", draft.base)], &places)
        });

        let (object, specifier) = (draft.object.clone(), draft.line.specifier.clone());
        let mut line = ImportLine { default, ..draft.line.clone() };
        line.namespace = import.namespace.as_ref().filter(stays).map(|it| it.local.to_string());
        match &rewrite.object {
            Object::Default if needs_default => {
                self.try_use(Construct::AmbiguousDefault);
                if import.is_export || self.opens_file(draft.site) {
                    self.block.objects.insert(specifier, object.clone());
                }
                line.default = Some(object);
            }
            Object::Default => {}
            Object::Namespace => line.namespace = Some(object),
            Object::Merged => {
                let all = self.types_of(draft);
                let default = self.default_of(&all, "{}");
                let object = object + &self.annotation(draft, whole);
                draft
                    .constants
                    .push(format!("const {object} = Object.assign({{}}, {default}, {all})"));
            }
            Object::ImportRequire(why) => {
                self.uses(Construct::ImportRequire);
                self.remarks.push(why.clone());
                draft.imports.push(format!("import {object} = require({specifier})"));
            }
            Object::Required(why) if has_value => {
                self.uses(Construct::CreateRequire);
                self.remarks.push(why.clone());
                let (create, types) =
                    (self.helper("module", "createRequire"), self.types_of(draft));
                let value = format!("{create}(import.meta.url)({specifier}) as typeof {types}");
                let object = object + &self.annotation(draft, whole);
                draft.constants.push(format!("const {object} = {value}"));
            }
            Object::Required(_) => {}
        }
        self.import_the_rest(draft, line);
    }

    fn import_the_rest(&mut self, draft: &mut Draft<'_>, mut line: ImportLine) {
        let import = draft.import;
        let is_named = |it: &&Binding| import.names.contains(&it.name);
        let kept = draft.rewrite.names.iter().filter_map(|binding| {
            let (written, local) = (binding.name.range.of(self.source.text), &binding.name.local);
            match &binding.source {
                Source::AsWritten if is_named(&binding) => Some(written.to_owned()),
                Source::MarkedAsType => Some(format!("type {written}")),
                Source::Member => Some(self.import_member(&binding.name)),
                Source::Twin(twin) if twin == local => Some(twin.to_string()),
                Source::Twin(twin) => Some(format!("{twin} as {local}")),
                _ => None,
            }
        });
        let kept: Vec<_> = kept.collect();
        let width = line.code(self.style).len() + " from ;".len();
        let names = (!kept.is_empty()).then(|| print::braces(&kept, width, self.style));
        let modifier = if import.type_only { " type" } else { "" };
        let from = |keyword, names| format!("{keyword}{modifier} {names} from {}", line.specifier);
        let apart = match names {
            _ if import.exports_all => Some(from("export", "*".to_owned())),
            Some(names) if import.is_export => Some(from("export", names)),
            Some(names) if line.namespace.is_some() || import.type_only => {
                Some(from("import", names))
            }
            names => {
                line.written_names = names;
                None
            }
        };
        if line.default.is_some() || line.namespace.is_some() || line.written_names.is_some() {
            draft.imports.push(line.code(self.style).replacen(
                "import",
                &format!("import{modifier}"),
                1,
            ));
        }
        draft.imports.extend(apart);
    }

    fn import_member(&mut self, member: &ImportedName) -> String {
        let places: Vec<_> = member.references.iter().map(|it| it.0).collect();
        let local = self.scope.fresh(&[&member.name], &places);
        places.iter().for_each(|place| self.buffer.replace(*place, &local));
        print::import_specifier(&member.name, &local, self.style)
    }

    /// `: typeof x`, for a constant through which an assertion function is called.
    fn annotation(&mut self, draft: &mut Draft<'_>, binding: Option<&Binding>) -> String {
        let Some(binding) = binding.filter(|it| it.may_assert) else { return String::new() };
        let module = format!("import({})", draft.line.specifier);
        let path = match (&draft.rewrite.object, &binding.source) {
            (Object::Merged, Source::Whole) => module,
            (Object::Default, Source::EitherDefault) => format!("{module}.default"),
            _ => self.type_of(draft, binding),
        };
        format!(": typeof {path}")
    }

    fn take_names(&mut self, draft: &mut Draft<'_>) {
        let avoids_constants = RULES_ON_CONSTANTS.iter().any(|it| self.house.rule(it).is_some());
        let mut properties = Vec::new();
        for binding in draft.rewrite.names.iter().filter(|it| it.source.needs_object()) {
            let Binding { name: ImportedName { name, local, .. }, source, .. } = binding;
            let object = draft.object.clone();
            let is_property = *source == Source::Property && name != "default";
            let value = match source {
                Source::Whole => object.clone(),
                Source::EitherDefault => self.default_of(&object, &object),
                _ => format!("{object}.{name}"),
            };
            if *source == Source::Live
                || (is_property && avoids_constants && binding.name.can_be_replaced())
            {
                self.replace_uses(draft, binding, &value);
                continue;
            }
            if local == "default" {
                draft.exports.push(format!("export default {value}"));
                continue;
            }
            let is_both = binding.is_value && binding.is_type && binding.has_one_declaration;
            if is_property && is_both && draft.is_namespace() {
                draft.declare(format!("import {local} = {value}"));
                continue;
            }
            if *local == value {
                let names = print::braces(&[value], 0, self.style);
                draft.exports.extend(draft.import.is_export.then(|| format!("export {names}")));
            } else if is_property && binding.is_value && !binding.may_assert {
                properties.push(print::property(name, local, self.style));
            } else if binding.is_value {
                let annotation = self.annotation(draft, Some(binding));
                draft.declare(format!("const {local}{annotation} = {value}"));
            }
            if **local != *object || !draft.is_namespace() {
                self.keep_type(draft, binding);
            }
        }
        if !properties.is_empty() {
            let width = draft.object.len() + "export const  = ;".len();
            let pattern = print::braces(&properties, width, self.style);
            draft.declare(format!("const {pattern} = {}", draft.object));
        }
    }

    /// `object.default`, or `otherwise`. It has no branch for coverage to count, and the right type
    /// whether or not the checker sees a `default`.
    fn default_of(&self, object: &str, otherwise: &str) -> String {
        let fallback = print::braces(&[format!("default: {otherwise}")], 0, self.style);
        format!("Object.assign({fallback}, {object}).default")
    }

    fn replace_uses(&mut self, draft: &mut Draft<'_>, binding: &Binding, value: &str) {
        for &(range, position) in &binding.name.references {
            let text = match position {
                Position::Shorthand => format!("{}: {value}", binding.name.local),
                Position::Type => self.type_of(draft, binding),
                _ => value.to_owned(),
            };
            self.buffer.replace(range, &text);
        }
    }

    /// An alias stands for a plain type. With arguments or members, each use is spelled out.
    fn keep_type(&mut self, draft: &mut Draft<'_>, binding: &Binding) {
        let Binding { name: ImportedName { name, local, references, .. }, source, .. } = binding;
        let mut needs_alias = draft.import.is_export;
        for &(range, position) in references {
            let (before, after) = self.surroundings(range);
            if position != Position::Type {
                needs_alias |= position == Position::Export;
            } else if before.ends_with("typeof") {
                if !binding.is_value && name == "default" && *source != Source::Whole {
                    self.buffer
                        .replace(range, &format!("import({}).default", draft.line.specifier));
                } else if !binding.is_value {
                    let path = self.type_of(draft, binding);
                    self.buffer.replace(range, &path);
                }
            } else if after.starts_with(['<', '.']) || *source == Source::Whole {
                let path = self.type_of(draft, binding);
                self.buffer.replace(range, &path);
            } else {
                needs_alias = true;
            }
        }
        if needs_alias && binding.is_type && *source != Source::Whole {
            let path = self.type_of(draft, binding);
            draft.declare(format!("type {local} = {path}"));
        }
    }

    fn surroundings(&self, range: Range) -> (&str, &str) {
        let text = self.source.text;
        (text[..range.start as usize].trim_end(), text[range.end as usize..].trim_start())
    }

    fn type_of(&mut self, draft: &mut Draft<'_>, binding: &Binding) -> String {
        let has_own_namespace = match draft.rewrite.object {
            Object::Default => binding.source != Source::EitherDefault,
            _ => draft.is_namespace(),
        };
        let types = if has_own_namespace { draft.object.clone() } else { self.types_of(draft) };
        if binding.source == Source::Whole {
            types
        } else {
            format!("{types}.{}", binding.name.name)
        }
    }

    fn types_of(&mut self, draft: &mut Draft<'_>) -> String {
        if let Some(known) = &draft.types {
            return known.clone();
        }
        let specifier = &draft.line.specifier;
        let is_required = matches!(draft.rewrite.object, Object::Required(_));
        let types = if is_required && specifier.contains(".json") {
            format!("import({specifier})")
        } else if is_required && !self.try_use(Construct::TypeRequire) {
            let quoted = |text| print::string(text, self.style.quote);
            let mode = format!("{}: {}", quoted("resolution-mode"), quoted("require"));
            let attributes = format!("with: {}", print::braces(&[mode], 0, self.style));
            format!("import({specifier}, {})", print::braces(&[attributes], 0, self.style))
        } else {
            let is_merged = matches!(draft.rewrite.object, Object::Merged);
            let suffix = if is_merged { "Namespace" } else { "Types" };
            let name = self.scope.unique(&[&format!("{}{suffix}", draft.base)]);
            draft.imports.push(match () {
                _ if is_required => format!("import type {name} = require({specifier})"),
                _ if is_merged => format!("import * as {name} from {specifier}"),
                _ => format!("import type * as {name} from {specifier}"),
            });
            name
        };
        draft.types.insert(types).clone()
    }
}
