//! The import that gives a site the whole value of its target.
//!
//! ```js
//! import db from './db.js';        // db.get()
//! import * as db from './db.js';   // if there is no default, or a linter would take `db.get` for a slip
//! ```

use regraft_js::facts::{Form, Pattern, Site};

use super::Emitter;
use crate::esm::construct::Construct;
use crate::esm::plan::links::Provider;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whole {
    Default,
    Namespace,
    /// `namespace.default`
    DefaultOfNamespace,
}

impl Emitter<'_> {
    pub(super) fn whole_value(&self, site: &Site, provider: &Provider) -> Whole {
        let (plan, usage) = (self.plan, &site.usage);
        let id = match provider {
            _ if self.is_namespace(provider) => return Whole::Namespace,
            Provider::Own(id) if !plan.can_use(self.id, Construct::AmbiguousDefault) => *id,
            _ => return Whole::Default,
        };
        let names = plan.exported_names(id);
        let is_named_alike = match &site.form {
            Form::Declarator { pattern: Pattern::Name(symbol), .. } => {
                names.contains(&self.facts.symbol(*symbol).name)
            }
            _ => names.iter().any(|name| name.eq_ignore_ascii_case(&self.name_of_module(id))),
        };
        if !is_named_alike && !usage.names.iter().any(|name| names.contains(name)) {
            Whole::Default
        } else if !usage.whole
            && usage.names.iter().all(|name| plan.shape(id).importable.contains(name))
        {
            Whole::Namespace
        } else {
            Whole::DefaultOfNamespace
        }
    }
}
