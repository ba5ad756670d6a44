//! Imports of CommonJS, of which Node gives the whole as the default, and the names that its lexer
//! finds as they were on loading.
//!
//! ```ts
//! import addFormats from 'ajv-formats';   // `exports.default` to a compiler, and `exports` to Node
//! import { hostname } from 'os';          // misses `os.hostname = stub`
//! ```

use std::sync::Arc;

use regraft_base::edit::Range;
use regraft_js::facts::{ImportedName, Position, builtins};
use regraft_js::graph::{Flag, Interface};
use regraft_js::project::Format;

use super::importer::Importer;
use super::{Binding, Object, Rewrite, Source};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::links::{NEEDS_REQUIRE, Provider};

/// What `process` inherits, or has only in a child, and so does not export.
const NOT_OF_PROCESS: [&str; 8] =
    ["channel", "connected", "disconnect", "emit", "off", "on", "once", "send"];

/// A module whose default export is its whole `module.exports`.
pub enum Wrapped<'a> {
    Lexed(Arc<Interface>),
    Builtin(&'a str),
    Nameless,
}

impl Plan<'_> {
    pub fn wrapped<'l>(&self, provider: &'l Provider) -> Option<Wrapped<'l>> {
        let graph = self.graph;
        match provider {
            Provider::CommonJs(file) => Some(Wrapped::Lexed(file.clone())),
            Provider::Builtin(name) => Some(Wrapped::Builtin(name)),
            Provider::Json => Some(Wrapped::Nameless),
            Provider::Own(id) if graph.module(*id).facts.exports.assignment.is_some() => {
                Some(Wrapped::Nameless)
            }
            Provider::Own(id)
                if !self.is_namespace(provider) && !graph.module(*id).language.is_typescript() =>
            {
                let path = graph.resolver.view().absolute(graph.module(*id).path.as_str());
                Some(Wrapped::Lexed(graph.interfaces.of(&path, &graph.resolver)))
            }
            _ => None,
        }
    }

    pub fn offers_name(&self, wrapped: &Wrapped<'_>, name: &str) -> bool {
        match wrapped {
            Wrapped::Lexed(file) => file.names(&self.graph.resolver).has(name),
            Wrapped::Builtin(_) if name == "__esModule" => false,
            Wrapped::Builtin("process") => {
                !(name.to_lowercase().contains("listener") || NOT_OF_PROCESS.contains(&name))
            }
            Wrapped::Builtin(module) => builtins::exports(module, name, false),
            Wrapped::Nameless => false,
        }
    }
}

impl Importer<'_> {
    pub fn rewrite_for_commonjs(&self, provider: &Provider) -> Result<Rewrite, Remark> {
        let wrapped = self.plan.wrapped(provider);
        let mut names = Vec::new();
        for name in self.names() {
            let source = match &wrapped {
                _ if name.name == "default" && !self.is_whole(name) => {
                    self.source_of_default(name, wrapped.as_ref())
                }
                Some(wrapped) if self.is_whole(name) => self.source_of_whole(name, wrapped)?,
                _ if self.is_whole(name) => Source::AsWritten,
                _ if !self.is_value(name) => self.source_of_type(name),
                Some(wrapped) => self.source_of_value(name, wrapped),
                None => Source::AsWritten,
            };
            names.push(self.bind(name, source));
        }
        if let Some(wrapped) = &wrapped {
            names.extend(self.lost_by_export_all(wrapped)?);
        }
        Ok(Rewrite { object: self.object_for(&names, wrapped.as_ref())?, names })
    }

    fn source_of_value(&self, name: &ImportedName, wrapped: &Wrapped<'_>) -> Source {
        // A converted file exports whatever its importers name.
        let is_made_to_order = self
            .target
            .module()
            .is_some_and(|own| self.plan.converts(own) && !self.graph.module(own).is_compiled());
        if is_made_to_order || (self.sees(wrapped, &name.name) && !self.misses_change(&name.name)) {
            Source::AsWritten
        } else {
            self.source_of_property(name)
        }
    }

    /// Whether the name is there when the file runs.
    pub fn sees(&self, wrapped: &Wrapped<'_>, name: &str) -> bool {
        let is_as_before = match wrapped {
            Wrapped::Nameless => self.is_json() && !self.is_checked_as_module,
            _ => true,
        };
        (!self.is_native && is_as_before) || self.plan.offers_name(wrapped, name)
    }

    /// A mock replaces the very names, and has no object behind them.
    fn misses_change(&self, name: &str) -> bool {
        self.is_stale(name) && !self.is_mocked_by_name()
    }

    pub fn is_mocked_by_name(&self) -> bool {
        self.mock().is_some_and(|it| it.sets_flag)
    }

    /// Whether the package may set `__esModule`. Where its code is unclear, its types decide.
    pub fn is_flagged(&self) -> bool {
        self.required().is_some_and(|file| match file.flag(&self.graph.resolver) {
            Flag::Absent => false,
            Flag::Doubtful => !self.old_types.as_ref().is_some_and(|it| it.is_assigned),
            Flag::Set => true,
        })
    }

    /// Whether what was the default import may now be the `default` of that.
    pub fn has_nested_default(&self) -> bool {
        self.is_flagged()
            && (self.required().is_some_and(|it| it.names(&self.graph.resolver).has_default)
                || self.old_types.is_none()
                || self.declared("default").is_some())
    }

    /// Whether the default import may be another thing than the object, to any reader of the file.
    pub fn default_may_differ(&self) -> bool {
        let has_other_type = self.types.as_ref().is_some_and(|types| {
            !types.is_assigned
                && (types.format == Format::Module
                    || (self.is_compiled && types.find("default", self.graph).is_some()))
        });
        self.module.language.is_typescript()
            && (has_other_type
                || self.is_mocked_by_name()
                || (self.is_compiled && self.is_flagged())
                || self.takes_module_field())
    }

    /// A bundler may take an ES module that Node does not know, and that has no default.
    fn takes_module_field(&self) -> bool {
        self.required().is_some_and(|file| self.plan.takes_module_field(self.id, self.site, file))
    }

    fn source_of_whole(
        &self,
        name: &ImportedName,
        wrapped: &Wrapped<'_>,
    ) -> Result<Source, Remark> {
        let (usage, is_own) = (&self.site.usage, self.target.module().is_some());
        let has_names = !matches!(wrapped, Wrapped::Nameless) || !self.is_checked_as_module;
        if self.is_import_equals() {
            let stays = is_own || !self.is_native || !self.loads();
            return Ok(if stays { Source::AsWritten } else { Source::Whole });
        }
        if !self.is_value(name) {
            return Ok(if self.is_type_of_object(name) {
                Source::Whole
            } else {
                Source::AsWritten
            });
        }
        let is_only_handed_on = !(usage.called || usage.written || usage.may_be_stubbed);
        // The mock may be another test's, and this file get a copy of the real module.
        let suits_mock = self.is_mocked_by_name() && is_only_handed_on;
        let compiles_alike =
            has_names && !is_own && (self.had_interop() || self.is_flagged() || suits_mock);
        let copy_will_do = || {
            is_only_handed_on
                && (name.symbol.is_none() || self.default_may_differ())
                && self.shows_all_values(wrapped)
        };
        let lacks = |it: &str| !self.plan.offers_name(wrapped, it) || self.misses_change(it);
        let needs_object = (self.is_native || !compiles_alike)
            && (usage.names.iter().any(|it| it != "default" && lacks(it))
                || ((usage.whole || name.symbol.is_none()) && !copy_will_do()));
        if usage.names.iter().any(|it| it == "default")
            && (needs_object || (self.is_native && self.is_flagged()) || self.types_nest_default())
        {
            let reason = format!("Node gives {:?} another `default`.", self.specifier);
            return Err(self.remark(&NEEDS_REQUIRE, reason));
        }
        Ok(if needs_object { Source::Whole } else { Source::AsWritten })
    }

    /// Without interop, `typeof kit` was the type of the object itself, and had no `default`.
    fn is_type_of_object(&self, name: &ImportedName) -> bool {
        let text = &self.module.text.content;
        let mut rests = name.references.iter().map(|(range, _)| &text[range.end as usize..]);
        self.old_types.is_some()
            && !self.had_interop()
            && !self.default_may_differ()
            && rests.any(|rest| !rest.trim_start().starts_with('.'))
    }

    pub fn shows_all_values(&self, wrapped: &Wrapped<'_>) -> bool {
        match (wrapped, &self.old_types) {
            (Wrapped::Lexed(_), Some(types)) if !types.is_assigned => {
                types.values(self.graph).iter().all(|it| self.plan.offers_name(wrapped, it))
            }
            (Wrapped::Lexed(file), _) => !file.replaces_exports,
            (Wrapped::Builtin(_), _) => true,
            (Wrapped::Nameless, _) => false,
        }
    }

    /// To `nodenext`, the default import of CommonJS is all of it, even beside `export default`.
    pub fn types_nest_default(&self) -> bool {
        self.types.as_ref().is_some_and(|types| {
            self.is_checked_as_module
                && types.format == Format::CommonJs
                && !types.is_assigned
                && types.ambient.is_empty()
                && types.find("default", self.graph).is_some()
        })
    }

    fn source_of_default(&self, name: &ImportedName, wrapped: Option<&Wrapped<'_>>) -> Source {
        let is_value = self.is_value(name);
        let Some(file) = self.required().filter(|_| self.module.language.is_typescript()) else {
            let is_flagged = wrapped.is_some_and(|it| self.plan.offers_name(it, "__esModule"));
            return match () {
                _ if is_value && is_flagged && self.is_native => Source::Property,
                _ if self.types_nest_default() => self.unnest_default(name, |_| false),
                _ => Source::AsWritten,
            };
        };
        let (resolver, names) = (&self.graph.resolver, file.names(&self.graph.resolver));
        let is_nested = self.has_node_interop() && is_value && self.has_nested_default();
        let is_certain = file.flag(resolver) == Flag::Set && names.has_default;
        if !(is_nested || self.types_nest_default())
            || (!(is_nested && is_certain) && self.takes_only_exports(name))
        {
            return Source::AsWritten;
        }
        match self.unnest_default(name, |twin| names.has(twin)) {
            Source::EitherDefault
                if is_value
                    && is_certain
                    && !self.default_may_differ()
                    && self.types_nest_default() =>
            {
                Source::Property
            }
            source => source,
        }
    }

    /// A mock may have the default export alone, and not its twin.
    pub fn unnest_default(&self, name: &ImportedName, has: impl Fn(&str) -> bool) -> Source {
        let twin = self.types.as_ref().and_then(|types| types.twin_of_default(self.graph));
        let twin = twin.filter(|it| !self.is_value(name) || (has(it) && self.mock().is_none()));
        twin.map_or(Source::EitherDefault, Source::Twin)
    }

    /// Whether each use is `name.member`, for a member that the whole module has too.
    pub fn takes_only_exports(&self, name: &ImportedName) -> bool {
        let is_export = |(range, position): &(Range, Position)| {
            let member = self.member_after(*range);
            let declared = member.and_then(|(it, _)| self.types.as_ref()?.find(&it, self.graph));
            declared.is_some_and(|it| it.is_value || *position == Position::Type)
        };
        name.symbol.is_some() && name.references.iter().all(is_export)
    }

    /// The values that `export *` no longer passes on.
    fn lost_by_export_all(&self, wrapped: &Wrapped<'_>) -> Result<Vec<Binding>, Remark> {
        let is_concerned = self.import().is_some_and(|it| it.exports_all)
            && self.required().is_some()
            && self.is_native
            && self.loads();
        if !is_concerned || self.shows_all_values(wrapped) {
            return Ok(Vec::new());
        }
        let Some(types) = self.old_types.as_ref().filter(|it| !it.is_assigned) else {
            let reason = format!("Node cannot see all that {:?} exports.", self.specifier);
            return Err(self.remark(&NEEDS_REQUIRE, reason));
        };
        let mut lost = types.values(self.graph);
        let own = &self.module.facts.exports.declared;
        lost.retain(|it| !self.plan.offers_name(wrapped, it) && !own.contains(it));
        let export = |name| ImportedName::new(Clone::clone(&name), name, self.site.argument, true);
        Ok(lost.into_iter().map(|name| self.bind(&export(name), Source::Property)).collect())
    }

    fn object_for(
        &self,
        names: &[Binding],
        wrapped: Option<&Wrapped<'_>>,
    ) -> Result<Object, Remark> {
        let usage = &self.site.usage;
        let has = |source: Source| names.iter().any(|it| it.source == source);
        let takes_names = has(Source::Whole) || has(Source::Property) || has(Source::Live);
        if !takes_names || usage.called || !self.default_may_differ() {
            return Ok(Object::Default);
        }
        let is_changed = usage.written
            || usage.may_be_stubbed
            || has(Source::Live)
            || (has(Source::Whole) && usage.names.iter().any(|it| self.may_change(it)));
        let is_visible = |it: &str| wrapped.is_some_and(|wrapped| self.sees(wrapped, it));
        let default_stays = |it: &Binding| it.name.name == "default" && it.source != Source::Whole;
        if is_changed || names.iter().any(default_stays) {
            let reason = format!(
                "Node and the compiler would not agree on the default export of {:?}.",
                self.specifier
            );
            Err(self.remark(&NEEDS_REQUIRE, reason))
        } else if self.is_import_equals()
            && !usage.whole
            && usage.names.iter().all(|it| is_visible(it))
        {
            Ok(Object::Namespace)
        } else {
            Ok(Object::Merged)
        }
    }
}
