//! What TypeScript did to `module.exports` beside its `export` declarations becomes the view for `require`.
//!
//! ```ts
//! export default parse;
//! module.exports = parse;           // export { parse as 'module.exports' };
//! module.exports.default = parse;   // Object.assign(parse, { default: parse });
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ExportStatement, ValueKind, Via};
use regraft_js::syntax::print;

use super::Emitter;
use crate::esm::plan::mixed_exports::{MixedExports, local_of};

impl Emitter<'_> {
    pub(super) fn convert_mixed_exports(&mut self) {
        let Some(MixedExports { whole, properties }) = MixedExports::of(self.facts) else { return };
        let Some(whole) = whole else {
            return properties
                .iter()
                .for_each(|(statement, _, name)| self.export_property(statement, name));
        };
        let holder = self.hold(whole);
        let is_live = |via, at: Range| {
            at > whole.statement && (via == Via::ModuleExports || whole.targets.len() > 1)
        };
        for reference in self.facts.exports.references.iter().filter(|it| it.statement.is_none()) {
            match &reference.member {
                Some((name, place)) => {
                    self.buffer.replace(*place, local_of(self.facts, name).unwrap_or_default())
                }
                None if is_live(reference.via, reference.range)
                    && !whole.statement.contains(reference.range) =>
                {
                    self.replace_reference(reference, &holder)
                }
                None => self.buffer.replace(reference.range, &self.declared_exports()),
            }
        }
        for (statement, via, name) in properties {
            let (whole, value) = (statement.statement, statement.value.range);
            if !is_live(via, whole) {
                self.export_property(statement, name);
                continue;
            }
            let space = if self.style.brace_spaces { " " } else { "" };
            let key = if value.of(self.source.text) == name {
                String::new()
            } else {
                format!("{}: ", print::key(name, self.style))
            };
            self.buffer.replace(
                Range::new(whole.start, value.start),
                &format!("Object.assign({holder}, {{{space}{key}"),
            );
            self.buffer.insert(value.end, format!("{space}}})"));
        }
        let view: Vec<_> = self.require_view(&holder).into_iter().collect();
        self.append_list(&view);
    }

    /// The variable that has the value of `module.exports = value`.
    fn hold(&mut self, whole: &ExportStatement) -> String {
        let facts = self.facts;
        let is_value = |place: &Range| *place == whole.value.range;
        let member = facts
            .exports
            .references
            .iter()
            .find_map(|it| it.member.as_ref().filter(|it| is_value(&it.1)));
        let local = match whole.value.kind {
            ValueKind::Variable(symbol) => Some(&*facts.symbol(symbol).name),
            _ => member.and_then(|(name, _)| local_of(facts, name)),
        };
        if let Some(local) = local {
            self.buffer.remove_statement(whole.statement);
            return local.to_owned();
        }
        let head = Range::new(whole.statement.start, whole.value.range.start);
        // `Object.assign(parse, exports)` gives its first argument.
        if self.plan.shape(self.id).has_default
            && let Some(default) = local_of(facts, "default")
        {
            self.buffer.replace(head, "");
            return default.to_owned();
        }
        let holder = self.scope.unique(&["moduleExports"]);
        // An export is never unused.
        let keywords =
            if self.plan.shape(self.id).has_require_view() { "const" } else { "export const" };
        self.buffer.replace(head, &format!("{keywords} {holder} = "));
        holder
    }

    /// `exports` as it is before anything replaces it.
    fn declared_exports(&self) -> String {
        let names = self.facts.exports.declared.iter();
        let properties = names.filter_map(|name| {
            Some(print::property(name, local_of(self.facts, name)?, self.style))
        });
        print::braces(&properties.collect::<Vec<_>>(), 0, self.style)
    }

    fn export_property(&mut self, statement: &ExportStatement, name: &str) {
        let value = &statement.value;
        if local_of(self.facts, name) == Some(value.range.of(self.source.text))
            || name == "__esModule"
        {
            return self.buffer.remove_statement(statement.statement);
        }
        let local = self
            .existing_local(value, &[])
            .inspect(|_| self.buffer.remove_statement(statement.statement));
        let local = local.unwrap_or_else(|| {
            let local = self.local_for(name, &[]);
            self.buffer.replace(
                Range::new(statement.statement.start, value.range.start),
                &format!("const {local} = "),
            );
            local
        });
        self.append_list(&[(local, name.to_owned())]);
    }
}
