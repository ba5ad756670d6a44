//! How an import that a compiler turned into `require` is written so that it keeps its values and
//! its types: under Node, under `nodenext`, and where a tool goes on compiling it to CommonJS.
//!
//! ```ts
//! import * as express from 'express';   // import express from 'express';
//! import Ajv from 'ajv';                // import { Ajv } from 'ajv';
//! import { chunk } from 'lodash';       // import lodash from 'lodash'; const { chunk } = lodash;
//! ```

mod assertions;
mod commonjs;
mod dual;
mod dynamic;
mod importer;
mod required;
mod setting;

use std::sync::Arc;

use regraft_js::facts::{ImportedName, SiteId};
use regraft_js::graph::{ModuleId, Target};
use swc_atoms::Atom;

use self::importer::Importer;
pub(super) use self::setting::Setting;
use super::Plan;
use super::links::{Link, Provider};
use crate::esm::findings::Remark;

#[derive(Debug)]
pub struct Rewrite {
    pub object: Object,
    pub names: Vec<Binding>,
}

/// How the file gets the object that `require` gave it.
#[derive(Debug)]
pub enum Object {
    /// `import kit from 'kit'`
    Default,
    /// `import * as kit from 'kit'`
    Namespace,
    /// A copy of the namespace and its default export, of which either may have the names.
    Merged,
    /// `import kit = require('kit')`, and why nothing else will do.
    ImportRequire(Remark),
    /// `createRequire(import.meta.url)('kit')`, likewise.
    Required(Remark),
}

#[derive(Debug)]
pub struct Binding {
    pub name: ImportedName,
    pub source: Source,
    pub is_value: bool,
    pub is_type: bool,
    /// Its value and its type are one member of a namespace, so one alias can stand for both.
    pub has_one_declaration: bool,
    /// A constant for it has to be given its type.
    pub may_assert: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    AsWritten,
    /// It gains `type`, for a compiler that sees one file at a time.
    MarkedAsType,
    /// A named import of the same declaration.
    Twin(Atom),
    /// A named import, in place of a member of the namespace.
    Member,
    /// The object itself.
    Whole,
    /// It is read from the object once.
    Property,
    /// It is read from the object at each use.
    Live,
    /// The object's `default` if it has one, and otherwise the object.
    EitherDefault,
}

impl Source {
    pub fn needs_object(&self) -> bool {
        !matches!(self, Self::AsWritten | Self::MarkedAsType | Self::Twin(_) | Self::Member)
    }
}

impl Rewrite {
    /// It does no more than read the default export once.
    pub fn is_plain(&self) -> bool {
        let is_plain = |it: &Binding| {
            matches!(it.source, Source::AsWritten | Source::Whole | Source::Property)
        };
        matches!(self.object, Object::Default) && self.names.iter().all(is_plain)
    }

    fn onto(self, link: Link) -> Link {
        let changes = self.names.iter().any(|it| it.source != Source::AsWritten);
        Link { rewrite: changes.then(|| Arc::new(self)), ..link }
    }
}

impl Plan<'_> {
    /// `linked` is what Node would make of the import as it stands.
    pub(super) fn rewrite_import(
        &self,
        id: ModuleId,
        site: SiteId,
        target: &Target,
        linked: Result<Link, Remark>,
    ) -> Result<Link, Remark> {
        let mut importer = Importer::new(self, id, site, target);
        let rewritten = importer.link(linked).and_then(|link| {
            let mut rewrite = match &link.provider {
                Provider::Namespace(entry) => importer.rewrite_for_module(entry)?,
                provider => importer.rewrite_for_commonjs(provider)?,
            };
            importer.name_assertions(&mut rewrite);
            Ok(rewrite.onto(importer.without_needless_attribute(link)))
        });
        rewritten.or_else(|why| importer.by_require(why))
    }
}
