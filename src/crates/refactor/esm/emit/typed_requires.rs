//! What is left of `require` in TypeScript.
//!
//! ```ts
//! require('./db').get();    // (db as ReturnType<NodeJS.Require>).get();
//! require('./slug')('a');   // require('./slug').default('a'), in a test, if that was `export =`
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{Form, Runtime, Site, SiteKind};

use super::Emitter;
use crate::esm::constraints::Constraint;
use crate::esm::plan::loads::Load;

/// The first `@types/node` that is sure to have `NodeJS.Require`.
const NAMES_REQUIRE: (u32, u32) = (14, 0);

impl Emitter<'_> {
    /// It is `any`, to which linters object by that name.
    pub(super) fn type_of_require(&self) -> &'static str {
        let has_name =
            self.plan.survey.toolchain(self.id).node_types_version >= Some(NAMES_REQUIRE);
        if has_name { "ReturnType<NodeJS.Require>" } else { "any" }
    }

    /// `value`, with the type that `require` gave it, to stand at `place`.
    pub(super) fn untyped(&self, value: &str, place: Range) -> String {
        let (cast, source) = (format!("{value} as {}", self.type_of_require()), self.source);
        let before = source.slice(0, source.previous_token_end(place.start));
        let after = source.slice(source.next_token(place.end), source.end());
        let stands_alone = (before.ends_with(['(', ',', '[', ':'])
            || before.ends_with(" =")
            || before.ends_with("return"))
            && (after.starts_with([';', ',', ')', ']', '}'])
                || after.starts_with("as ")
                || (source.ends_line(place.end) && !after.starts_with(['.', '?', '|', '&'])));
        if stands_alone {
            return cast;
        }
        let starts_statement =
            source.starts_line(place.start) && !before.ends_with(['=', '(', ',', '[']);
        format!("{}({cast})", if starts_statement && !self.style.semicolons { ";" } else { "" })
    }

    /// A compiler knows no `'module.exports'` export, so `require` gets the default by its name.
    pub(super) fn follow_default_exports(&mut self) {
        let plan = self.plan;
        for (_, site, target) in self.module.sites().filter(|(_, site, _)| gives_exports(site)) {
            let Some(id) =
                target.module().filter(|it| plan.constraints.compiles_both(self.id, *it))
            else {
                continue;
            };
            let is_unchanged = plan.has(id, Constraint::OnlyCompiled)
                && plan.graph.module(id).facts.exports.assignment.is_none();
            if plan.converts(id) && plan.shape(id).has_default && !is_unchanged {
                self.buffer.insert(site.range.end, ".default");
            }
        }
    }

    /// The name for what `createRequire` gives. In CommonJS output, `require` is taken.
    pub(super) fn name_require(&mut self) -> String {
        if !self.plan.is_still_compiled(self.id) {
            return "require".to_owned();
        }
        let name = self.scope.unique(&["requireModule"]);
        let calls = self.module.sites().filter(|(id, site, _)| {
            site.kind == SiteKind::Resolve
                || (site.kind == SiteKind::Require
                    && matches!(self.plan.load(self.id, *id), Load::Bridged(_)))
        });
        let values = self.facts.runtime.iter().filter(|used| {
            matches!(
                used.kind,
                Runtime::RequireValue | Runtime::RequireCache { .. } | Runtime::Hook { .. }
            )
        });
        for code in calls.map(|(_, site, _)| site.range).chain(values.map(|used| used.range)) {
            if let Some(at) = code.of(self.source.text).find("require") {
                let start = code.start + at as u32;
                self.buffer.replace(Range::new(start, start + "require".len() as u32), &name);
            }
        }
        name
    }
}

fn gives_exports(site: &Site) -> bool {
    let is_call = matches!(site.kind, SiteKind::Require | SiteKind::Mock(_)) && site.kind.loads();
    is_call && !matches!(site.form, Form::Statement(_))
}
