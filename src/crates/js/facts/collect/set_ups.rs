//! Calls that do no more than importing another file of their package would.
//!
//! ```js
//! require('dotenv').config();   // import 'dotenv/config';
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::Expr;

use super::Collector;
use super::access::{Action, Reference};
use crate::facts::{Form, SiteId, SiteKind, Specifier};
use crate::syntax::expr::callee_names;
use crate::syntax::range;

/// The package, its method, and the file that calls it.
const SET_UPS: &[(&str, &str, &str)] = &[
    ("@dotenvx/dotenvx", "config", "@dotenvx/dotenvx/config"),
    ("dotenv", "config", "dotenv/config"),
    ("dotenv-flow", "config", "dotenv-flow/config"),
    ("dotenv-safe", "config", "dotenv-safe/config"),
    ("source-map-support", "install", "source-map-support/register"),
];

impl Collector<'_> {
    /// Adds a site of [`SiteKind::SetUp`] if the top-level `statement`, which is `expr`, is one.
    pub(super) fn note_set_up(
        &mut self,
        first: SiteId,
        expr: &Expr,
        statement: Range,
    ) -> Option<()> {
        let callee = expr.as_call().filter(|call| call.args.is_empty())?.callee.as_expr()?;
        let object = match callee.as_member() {
            Some(member) if !member.obj.is_member() => &member.obj,
            _ => Some(callee).filter(|it| it.is_ident() && self.has_types)?,
        };
        let package = self.maker_site(object, first)?;
        let site = &self.facts.sites[package];
        let called = (site.specifier.fixed()?, callee_names(callee).1);
        let (.., file) = SET_UPS.iter().find(|(name, method, _)| (*name, *method) == called)?;
        let is_import = site.import().is_some() && self.has_types;
        if (site.kind == SiteKind::Require || is_import) && !site.conditional {
            let kind = SiteKind::SetUp { package, is_its_only_use: false };
            let specifier = Specifier::Fixed((*file).into());
            let added = self.push_site(kind, range(expr), specifier, site.argument);
            self.facts.sites[added].form = Form::Statement(statement);
        }
        Some(())
    }

    pub(super) fn finish_set_ups(&mut self, references: &[Reference]) {
        for id in self.facts.sites.indices() {
            let SiteKind::SetUp { package, .. } = self.facts.sites[id].kind else { continue };
            let uses = references.iter().filter(|reference| reference.action != Action::Alias);
            let origins = uses.filter_map(|reference| self.origin_of(reference));
            let is_its_only_use = origins.filter(|origin| origin.site == package).count() == 1;
            self.facts.sites[id].kind = SiteKind::SetUp { package, is_its_only_use };
        }
    }
}
