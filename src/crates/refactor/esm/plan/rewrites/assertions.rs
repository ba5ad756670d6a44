//! The checker follows an assertion function only through names that have a declared type. Under
//! `nodenext`, the members of a CommonJS namespace have none.
//!
//! ```ts
//! checks.assertText(value);   // assertText(value), with a named import
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ImportedName, Position};
use regraft_js::project::Format;
use swc_atoms::Atom;

use super::importer::Importer;
use super::{Object, Rewrite, Source};

impl Importer<'_> {
    /// Whether a call of the name, or of a member of it, may be an assertion.
    pub fn may_assert(&self, name: &ImportedName) -> bool {
        self.statements_of(name).any(|range| {
            let member = self.member_after(range).filter(|_| self.is_whole(name));
            let key = member.map_or(name.name.clone(), |(member, _)| member);
            let in_entry = || self.old_types.as_ref().is_some_and(|it| it.has_assertions);
            self.declared(&key).map_or_else(in_entry, |it| it.may_assert)
        })
    }

    /// Imports by name those members of a namespace that may be assertion functions.
    pub fn name_assertions(&self, rewrite: &mut Rewrite) {
        let is_copy = self.types.as_ref().is_some_and(|types| {
            types.format == Format::CommonJs && !types.is_assigned && types.ambient.is_empty()
        });
        let is_namespace = matches!(rewrite.object, Object::Namespace);
        let place = rewrite.names.iter().position(|it| match it.source {
            Source::AsWritten => it.name.name == "*",
            Source::Whole => is_namespace,
            _ => false,
        });
        let Some(place) = place.filter(|_| is_copy && self.is_checked_as_module) else { return };
        let whole = rewrite.names[place].name.clone();
        let mut members: Vec<ImportedName> = Vec::new();
        for (key, range) in self.statements_of(&whole).filter_map(|it| self.member_after(it)) {
            if self.declared(&key).is_some_and(|it| it.may_assert) {
                let known = members.iter().position(|it| it.name == key).unwrap_or_else(|| {
                    members.push(ImportedName::new(key.clone(), key, range, false));
                    members.len() - 1
                });
                members[known].references.push((range, Position::Value));
            }
        }
        let replaced: usize = members.iter().map(|it| it.references.len()).sum();
        if replaced > 0 && replaced == whole.references.len() {
            rewrite.names.remove(place);
            rewrite.object = Object::Default;
        }
        rewrite.names.extend(members.iter().map(|it| self.bind(it, Source::Member)));
    }

    /// The references that start a statement, since no other call asserts anything.
    fn statements_of(&self, name: &ImportedName) -> impl Iterator<Item = Range> {
        let starts_statement = |range: &Range| {
            let before =
                self.module.text.content[..range.start as usize].trim_end_matches([' ', '\t']);
            before.ends_with(['\n', ';', '{', '}', ')', ':']) || before.ends_with("else")
        };
        let values = name.references.iter().filter(|it| it.1 == Position::Value);
        values.map(|it| it.0).filter(starts_statement)
    }

    /// The `b` of `a.b`, with the range of both.
    pub fn member_after(&self, object: Range) -> Option<(Atom, Range)> {
        let text = &self.module.text.content;
        let rest = text[object.end as usize..].trim_start().strip_prefix('.')?;
        let key =
            rest.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '$')).next()?;
        let end = text.len() - rest.len() + key.len();
        Some((key.into(), Range::new(object.start, end as u32)))
    }
}
