//! The last resort, where no import gives the same values and types.
//!
//! ```ts
//! import WebSocket from 'ws';   // import WebSocket = require('ws');
//! ```

use regraft_js::graph::Target;
use regraft_js::project::{TypeRules, is_relative};

use super::importer::Importer;
use super::{Object, Rewrite, Source};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::links::{Link, Provider};

impl Importer<'_> {
    pub fn by_require(&self, why: Remark) -> Result<Link, Remark> {
        let can_use = |construct| self.plan.can_use(self.id, construct);
        let can_create = (!self.loads() || can_use(Construct::CreateRequire))
            && (self.is_json() || can_use(Construct::TypeRequire) || self.has_attributes());
        let object = match () {
            _ if !self.can_be_required() => return Err(why),
            _ if can_use(Construct::ImportRequire) && !(self.is_json() && can_create) => {
                Object::ImportRequire(why)
            }
            _ if can_create => Object::Required(why),
            _ => return Err(why),
        };
        let has_default = self.is_flagged() || self.declared("default").is_some();
        let names = self.names().map(|name| {
            let source = match &*name.name {
                "default" if has_default && !self.is_import_equals() => Source::EitherDefault,
                "default" | "*" => Source::Whole,
                _ => self.source_of_property(name),
            };
            self.bind(name, source)
        });
        let link = Link { provider: Provider::Default, ..self.link_as_written() };
        Ok(Rewrite { object, names: names.collect() }.onto(link))
    }

    fn can_be_required(&self) -> bool {
        let is_found = match self.target {
            _ if self.is_json() => true,
            Target::Builtin(_) => true,
            Target::Foreign(_) => !is_relative(self.specifier),
            Target::Missing => !self.loads(),
            _ => false,
        };
        let keeps_types = self.old_types.is_none()
            || self.declarations(self.specifier, TypeRules::Require).is_some();
        self.module.language.is_typescript()
            && self.names().next().is_some()
            && is_found
            && keeps_types
            && !self.mock().is_some_and(|it| it.is_for_imports)
    }
}
