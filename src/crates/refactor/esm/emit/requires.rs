//! Turns `require` calls into imports.
//!
//! ```js
//! const { a } = require('./a');          // import { a } from './a.js';
//! const log = require('debug')('app');   // import createDebug from 'debug';
//!                                        // const log = createDebug('app');
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::{Code, Level, Range};
use regraft_js::facts::{Form, LOAD, Pattern, Site, SiteId, SiteKind, SymbolId, builtins};
use regraft_js::graph::Target;
use regraft_js::syntax::names::{capitalised, is_identifier_name};
use regraft_js::syntax::print;
use rustc_hash::FxHashSet;

use super::Emitter;
use super::import_block::ImportLine;
use super::scope::name_for_path;
use super::whole_values::Whole;
use crate::esm::construct::Construct;
use crate::esm::plan::links::{Link, Provider};
use crate::esm::plan::loads::Load;
use crate::esm::plan::shapes::{Shape, ShapeKind};
use crate::esm::target::Feature;

pub const HOISTED_REQUIRE: Code = Code {
    name: "hoisted-require",
    level: Level::Note,
    meaning: "A lazy or conditional `require` became an import, since nothing can observe its \
              target loading. Start-up now includes that load",
    next_step: "Nothing, unless the delay was there to save start-up time.",
};

/// The parts of a statement, and the import that each has become, if any.
type Takeout = (Vec<Range>, Vec<Option<ImportLine>>);

impl Emitter<'_> {
    pub(super) fn convert_requires(&mut self) {
        let plan = self.plan;
        let mut takeouts: BTreeMap<Range, Takeout> = BTreeMap::new();
        let mut inline = Vec::new();
        let mut lifted = FxHashSet::default();
        let is_call = |site: &Site| {
            matches!(
                site.kind,
                SiteKind::Require | SiteKind::CreatedRequire | SiteKind::SetUp { .. }
            )
        };
        let replaced = self.replaced_by_set_ups();
        for (id, site, target) in self.module.sites().filter(|(_, site, _)| is_call(site)) {
            let link = match plan.load(self.id, id) {
                Load::Static(_) if plan.shape(self.id).kind == ShapeKind::Forward(id) => continue,
                Load::Static(_)
                    if replaced.contains(&id) && matches!(site.form, Form::Inline { .. }) =>
                {
                    continue;
                }
                Load::Static(link) => link,
                Load::Awaited(_) if self.facts.folder_loop(id).is_some() => continue,
                Load::Awaited(link) => {
                    self.await_import(site, target, link);
                    continue;
                }
                Load::Bridged(remark) => {
                    self.remarks.push(remark.clone());
                    continue;
                }
                Load::AsIs | Load::Read | Load::Impossible(_) => continue,
            };
            if (site.routine != LOAD || site.conditional) && !matches!(target, Target::Builtin(_)) {
                self.remark(
                    &HOISTED_REQUIRE,
                    site.range.start,
                    "It now loads with the file, since loading it has no effects.",
                );
            }
            let line = self.empty_line(site, target, link);
            let (statement, parts, index, line) = match &site.form {
                Form::Statement(statement) => {
                    (*statement, std::slice::from_ref(statement), 0, Some(line))
                }
                Form::Declarator { declaration, index, pattern } => {
                    let declaration = &self.facts.declarations[*declaration];
                    let line = match replaced.contains(&id) {
                        true => Some(self.line_for_comments(site, line)),
                        false => self.declared_line(site, target, link, pattern, line, &mut lifted),
                    };
                    (declaration.statement, &declaration.declarators[..], *index as usize, line)
                }
                Form::Inline { .. } => (site.range, &[][..], 0, None),
            };
            match line {
                Some(line) => {
                    takeouts
                        .entry(statement)
                        .or_insert_with(|| (parts.to_vec(), parts.iter().map(|_| None).collect()))
                        .1[index] = Some(line)
                }
                None => inline.push((id, site, target, link)),
            }
        }

        let imports: FxHashSet<Range> = self
            .facts
            .sites
            .iter_enumerated()
            .filter(|(id, site)| {
                site.import().is_some_and(|it| !it.is_export)
                    && (!plan.converts(self.id)
                        || matches!(plan.load(self.id, *id), Load::Static(_)))
            })
            .map(|(_, site)| site.range)
            .chain(plan.unneeded_statements(self.id))
            .collect();
        let is_all_imports = |statement: &&Range| {
            imports.contains(statement)
                || takeouts
                    .get(statement)
                    .is_some_and(|(_, lines)| lines.iter().all(Option::is_some))
        };
        self.block.statements =
            self.facts.statements.iter().take_while(is_all_imports).copied().collect();
        for (statement, (parts, mut lines)) in takeouts {
            let is_opening = self.block.statements.binary_search(&statement).is_ok();
            self.take_out(statement, &parts, &mut lines, is_opening);
            let is_needed = |line: &ImportLine| !line.specifier.is_empty();
            lines.into_iter().flatten().filter(is_needed).for_each(|line| self.block.add(line));
        }
        // Where one site needs the whole value, the others can read from it.
        inline.sort_by_key(|(_, site, ..)| site.member.is_some());
        for (id, site, target, link) in inline {
            self.import_inline(id, site, target, link);
        }
    }

    pub(super) fn empty_line(&mut self, site: &Site, target: &Target, link: &Link) -> ImportLine {
        let is_json =
            matches!(link.provider, Provider::Json) && !self.plan.imports_json_bare(self.id);
        if is_json {
            self.uses(Construct::JsonImport);
        }
        let specifier = self.literal(site, &self.import_specifier(site, link, target));
        ImportLine {
            specifier,
            is_json,
            order: (site.routine != LOAD, site.range.start),
            ..ImportLine::default()
        }
    }

    /// Whether the value that `require` gave is now the namespace, and not the default export.
    pub(super) fn is_namespace(&self, provider: &Provider) -> bool {
        let is_names = |shape: &Shape| !shape.has_default || shape.forwards_namespace;
        self.plan.is_namespace(provider)
            || matches!(provider, Provider::Own(id) if self.plan.converts(*id) && is_names(self.plan.shape(*id)))
    }

    /// Whether importing `name` is as good as reading it from that value.
    pub(super) fn offers(&mut self, provider: &Provider, target: &Target, name: &str) -> bool {
        let (plan, resolver) = (self.plan, &self.plan.graph.resolver);
        let node = plan.survey.target(self.id);
        let is_offered = match provider {
            Provider::Own(id) if plan.is_namespace(provider) => {
                plan.graph.module(*id).facts.exports.declared.iter().any(|it| it == name)
            }
            Provider::Own(id) => plan.shape(*id).importable.contains(&swc_atoms::Atom::from(name)),
            Provider::Virtual => true,
            _ if plan.would_go_stale(provider, target, name) => false,
            // A missing name fails to link, so before Node 18.20 and 20.10 no name is imported.
            Provider::Builtin(module) => {
                node.has(Feature::ImportAttributes)
                    && builtins::exports(module, name, !node.has(Feature::MetaDirname))
            }
            Provider::CommonJs(file) | Provider::Namespace(file) => file.names(resolver).has(name),
            Provider::Json | Provider::Default => false,
        };
        is_offered && (is_identifier_name(name) || self.try_use(Construct::StringExportName))
    }

    /// The import that can take the place of a whole declarator.
    fn declared_line(
        &mut self,
        site: &Site,
        target: &Target,
        link: &Link,
        pattern: &Pattern,
        mut line: ImportLine,
        lifted: &mut FxHashSet<Lifted>,
    ) -> Option<ImportLine> {
        let symbols = pattern.symbols();
        if site.usage.early
            || self.module.language.is_typescript()
            || !symbols.iter().all(|symbol| self.facts.symbol(*symbol).is_constant())
        {
            return None;
        }
        let keys: Vec<Option<&str>> = match (pattern, &site.member) {
            (Pattern::Name(_), member) => vec![member.as_ref().map(|member| &*member.name)],
            (Pattern::Names { names, .. }, _) => {
                names.iter().map(|name| Some(&*name.key)).collect()
            }
        };
        if !keys.iter().flatten().all(|key| self.offers(&link.provider, target, key)) {
            return None;
        }
        let whole = self.whole_value(site, &link.provider);
        if whole == Whole::DefaultOfNamespace && keys.contains(&None) {
            return None;
        }
        let bindings: Vec<Lifted> = symbols
            .iter()
            .zip(&keys)
            .map(|(symbol, key)| {
                (
                    self.scope.name_of(*symbol).to_owned(),
                    line.specifier.clone(),
                    key.map(str::to_owned),
                )
            })
            .collect();
        let can_lift = |(symbol, binding): (&SymbolId, &Lifted)| {
            self.facts.symbol(*symbol).top_level
                || ((lifted.contains(binding) || self.scope.is_free(&binding.0))
                    && !self.scope.is_hidden(&binding.0, &[site.range], Some(*symbol)))
        };
        if !symbols.iter().zip(&bindings).all(can_lift) {
            return None;
        }
        let only_builds_specifiers = !site.usage.only_builds.is_empty()
            && site
                .usage
                .only_builds
                .iter()
                .all(|built| self.facts.sites[*built].specifier.fixed().is_some());
        if only_builds_specifiers
            && symbols.len() == 1
            && matches!(target, Target::Builtin(_))
            && self.source.comments_in(self.statement_with_comments(site)).is_empty()
        {
            return Some(ImportLine::default());
        }
        for binding in
            bindings.into_iter().filter(|binding| !lifted.contains(binding)).collect::<Vec<_>>()
        {
            let (local, _, key) = binding.clone();
            self.scope.claim(&local);
            lifted.insert(binding);
            match key {
                Some(key) => line.names.push((key, local)),
                None if whole == Whole::Namespace => line.namespace = Some(local),
                None => line.default = Some(local),
            }
        }
        if let Pattern::Names { range, names } = pattern
            && names.len() == line.names.len()
            && (self.source.line_breaks(range.start, range.end) > 0
                || !self.source.comments_in(*range).is_empty())
            && self.source.indentation(range.start).is_empty()
        {
            for (name, (key, local)) in names.iter().zip(&line.names) {
                self.buffer.replace(name.range, &print::import_specifier(key, local, self.style));
            }
            line.written_names = self.buffer.take(*range).ok();
        }
        Some(line)
    }

    /// The `require('dotenv')` that `import 'dotenv/config'` leaves without a use.
    fn replaced_by_set_ups(&self) -> Vec<SiteId> {
        let replaced = self.module.sites().filter_map(|(id, site, _)| match site.kind {
            SiteKind::SetUp { package, is_its_only_use: true } => {
                self.plan.load(self.id, id).link().map(|_| package)
            }
            _ => None,
        });
        replaced.collect()
    }

    /// An import that nothing needs is only written if its comments need a place.
    fn line_for_comments(&self, site: &Site, line: ImportLine) -> ImportLine {
        let has_comments = !self.source.comments_in(self.statement_with_comments(site)).is_empty();
        if has_comments { line } else { ImportLine::default() }
    }

    fn statement_with_comments(&self, site: &Site) -> Range {
        let Form::Declarator { declaration, .. } = site.form else { return site.range };
        let statement = self.facts.declarations[declaration].statement;
        Range::new(
            self.source.attached_start(statement.start),
            self.source.trailing_end(statement.end),
        )
    }

    /// Leaves the name of an import where the call was.
    fn import_inline(&mut self, id: SiteId, site: &Site, target: &Target, link: &Link) {
        let mut line = self.empty_line(site, target, link);
        let is_typed = self.module.language.is_typescript();
        let member = site.member.as_ref().filter(|member| {
            !is_typed
                && !member.is_written
                && (!member.is_method_call || self.is_namespace(&link.provider))
        });
        let member = member.filter(|member| self.offers(&link.provider, target, &member.name));
        let whole = self.whole_value(site, &link.provider);
        let is_namespace = whole != Whole::Default;
        let has_whole =
            |(_, known): (_, &ImportLine)| known.default.is_some() || known.namespace.is_some();
        let member =
            if self.block.lines_from(&line.specifier).any(has_whole) { None } else { member };
        let range = member.map_or(site.range, |member| member.range);
        let follows_space =
            |outer: &Range| !self.source.slice(0, outer.start).ends_with(char::is_alphanumeric);
        let range = site
            .parentheses
            .as_deref()
            .copied()
            .filter(|(inner, outer)| *inner == range && follows_space(outer))
            .map_or(range, |(_, outer)| outer);
        let known = self.block.lines_from(&line.specifier).find_map(|(place, known)| {
            let local = match member {
                Some(member) => known
                    .names
                    .iter()
                    .find(|(name, _)| *name == *member.name)
                    .map(|(_, local)| local),
                None if is_namespace => known.namespace.as_ref(),
                None => known.default.as_ref(),
            };
            let local = local.filter(|local| !self.scope.is_hidden(local, &[range], None))?;
            Some((place, local.clone()))
        });
        let local = if let Some((place, local)) = known {
            let order = &mut self.block.lines[place].order;
            *order = line.order.min(*order);
            local
        } else {
            let local =
                self.name_for_import(site, target, member.map(|member| &*member.name), range);
            match member {
                Some(member) => line.names.push((member.name.to_string(), local.clone())),
                None if is_namespace => line.namespace = Some(local.clone()),
                None => line.default = Some(local.clone()),
            }
            self.block.add(line);
            local
        };
        let is_indirect = whole == Whole::DefaultOfNamespace && member.is_none();
        if is_indirect || is_typed {
            let value = if is_indirect { format!("{local}.default") } else { local };
            let value = if is_typed { self.untyped(&value, range) } else { value };
            return self.buffer.replace(range, &value);
        }
        let is_whole_value = member.is_some() || site.member.is_none();
        match &site.form {
            Form::Inline { hint: Some(key), property: Some(property), .. }
                if is_whole_value && *key == *local && key != "__proto__" =>
            {
                self.buffer.replace(*property, &local)
            }
            _ => self.buffer.replace(range, &local),
        }
        self.locals.extend(is_whole_value.then_some((id, local)));
    }

    fn name_for_import(
        &mut self,
        site: &Site,
        target: &Target,
        member: Option<&str>,
        place: Range,
    ) -> String {
        let path = match target {
            Target::Module(id) => self.name_of_module(*id),
            Target::Builtin(name) => name_for_path(&name.replace('_', "-")),
            _ => name_for_path(site.specifier.fixed().unwrap_or_default()),
        };
        let (hint, called) = match &site.form {
            Form::Inline { hint, called, .. } => (
                if !called && (member.is_some() || site.member.is_none()) {
                    hint.as_deref()
                } else {
                    None
                },
                *called,
            ),
            _ => (None, false),
        };
        let base = member.unwrap_or(&path);
        let kind = if matches!(target, Target::Asset(_)) { "Json" } else { "Module" };
        let other = if called {
            format!("create{}", capitalised(base))
        } else {
            format!("{path}{}", member.map_or(kind.into(), capitalised))
        };
        // The names of the file's own exports are spoken for, unless this is the value of one.
        let is_exported = |name: &str| self.exports_name(name);
        let preferred =
            hint.filter(|hint| is_exported(hint) || (member.is_none() && hint.len() > 2));
        let candidates: Vec<&str> = preferred
            .into_iter()
            .chain(Some(base).filter(|base| !is_exported(base)))
            .chain([&*other])
            .collect();
        self.scope.fresh(&candidates, &[place])
    }

    /// What a variable for one of the workspace's modules would be called.
    pub fn name_of_module(&self, id: regraft_js::graph::ModuleId) -> String {
        let module = self.plan.graph.module(id);
        let package = self.plan.graph.package(module.package);
        let name = name_for_path(module.path.below(&package.folder).unwrap_or_default());
        match package.manifest.text("name") {
            Some(package) if matches!(&*name, "index" | "lib" | "src" | "main") => {
                name_for_path(package)
            }
            _ => name,
        }
    }
}

/// A local name, with the specifier and the export that it is bound to.
type Lifted = (String, String, Option<String>);
