//! The properties of an exported literal become named exports.
//!
//! ```js
//! module.exports = { a, b: c };   // export { a, c as b };
//! module.exports = {              // export function d() {}
//!   d() {},
//! };
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ExportStatement, Property, PropertyKind};
use regraft_js::syntax::print;

use super::{Emitter, Specifiers};
use crate::esm::plan::structure::{Structure, properties_of};

impl Emitter<'_> {
    pub(super) fn export_literal(&mut self, structure: &Structure<'_>) {
        let Some(definition) = structure.definition else { return };
        let properties = properties_of(definition);
        let locals: Vec<Option<String>> = properties
            .iter()
            .map(|property| match &property.kind {
                PropertyKind::Value(value) => self.existing_local(value, &[]),
                _ => None,
            })
            .collect();
        if !locals.iter().all(Option::is_some) {
            return self.split_literal(definition, &locals);
        }
        self.buffer.replace(
            Range::new(definition.statement.start, definition.value.range.start),
            "export ",
        );
        for (property, local) in properties.iter().zip(locals.iter().flatten()) {
            self.buffer.replace(
                property.range,
                &print::export_specifier(local, key_of(property), self.style),
            );
        }
    }

    fn split_literal(&mut self, definition: &ExportStatement, locals: &[Option<String>]) {
        let (source, whole) = (self.source, definition.statement);
        let properties = properties_of(definition);
        let is_long =
            |property: &Property| source.line_breaks(property.range.start, property.range.end) > 0;
        let has_comments = |start, end| !source.comments_in(Range::new(start, end)).is_empty();
        let mut listed = Specifiers::new();
        let (mut index, mut previous) = (0, None::<(u32, bool, &str)>);
        while let Some(property) = properties.get(index) {
            let gap =
                Range::new(previous.map_or(whole.start, |(end, ..)| end), property.range.start);
            let wants_space =
                previous.is_some_and(|(_, was_long, _)| was_long || is_long(property));
            self.rewrite_gap(gap, previous.map(|(.., terminator)| terminator), wants_space, false);
            // Neighbours that only name variables share one list.
            let run = (index..properties.len())
                .take_while(|next| {
                    locals[*next].is_some()
                        && !has_comments(property.range.start, properties[*next].range.end)
                })
                .count();
            if run > 0 {
                let names =
                    properties[index..index + run].iter().zip(locals[index..].iter().flatten());
                let list = self.export_list(
                    &names
                        .map(|(it, local)| (local.clone(), key_of(it).to_owned()))
                        .collect::<Vec<_>>(),
                    "",
                );
                index += run;
                self.buffer.overwrite(
                    Range::new(property.range.start, properties[index - 1].range.end),
                    list,
                );
                previous = Some((properties[index - 1].range.end, false, ""));
                continue;
            }
            let needs_semicolon = self.declare_property(property, &mut listed);
            if source.line_breaks(whole.start, property.range.start) > 0 {
                self.buffer.dedent(property.range, source.indentation(property.range.start));
            }
            previous = Some((
                property.range.end,
                is_long(property),
                if needs_semicolon { self.style.semicolon() } else { "" },
            ));
            index += 1;
        }
        if let Some((end, _, terminator)) = previous {
            self.rewrite_gap(Range::new(end, whole.end), Some(terminator), false, true);
        }
        self.append_list(&listed);
    }

    /// Returns whether the declaration needs a semicolon.
    fn declare_property(&mut self, property: &Property, listed: &mut Specifiers) -> bool {
        let name = key_of(property);
        let local = self.local_for(name, &[]);
        let keywords = if local == name { "export " } else { "" };
        listed.extend((local != name).then(|| (local.clone(), name.to_owned())));
        match &property.kind {
            PropertyKind::Method { key, is_async, is_generator, .. } => {
                let (prefix, star) =
                    (if *is_async { "async " } else { "" }, if *is_generator { "*" } else { "" });
                self.buffer.replace(
                    Range::new(property.range.start, key.end),
                    &format!("{keywords}{prefix}function{star} {local}"),
                );
                false
            }
            PropertyKind::Value(value) if value.range == property.range => {
                let variable = match value.kind {
                    regraft_js::facts::ValueKind::Variable(symbol) => self.scope.name_of(symbol),
                    _ => name,
                };
                self.buffer
                    .overwrite(property.range, format!("{keywords}const {local} = {variable}"));
                true
            }
            PropertyKind::Value(value) => {
                self.declare(property.range.start, value, keywords, &local, name)
            }
            PropertyKind::Accessor | PropertyKind::Spread => {
                unreachable!("such a literal stays an object")
            }
        }
    }

    /// Replaces the punctuation between two properties, and keeps its comments and blank lines.
    /// `terminator` ends the statement before the gap, if there is one.
    fn rewrite_gap(
        &mut self,
        gap: Range,
        terminator: Option<&str>,
        wants_space: bool,
        is_last: bool,
    ) {
        let (source, newline) = (self.source, self.style.newline);
        let mut text = terminator.unwrap_or_default().to_owned();
        let (mut is_open, mut wants_space, mut cursor) =
            (terminator.is_some(), wants_space, gap.start);
        let mut break_line = |text: &mut String, is_open: bool, start: u32, end: u32| {
            let has_blank_line = source
                .slice(start, end)
                .split('\n')
                .skip(1)
                .collect::<Vec<_>>()
                .split_last()
                .is_some_and(|(_, lines)| lines.iter().any(|line| line.trim().is_empty()));
            if is_open {
                text.push_str(&newline.repeat(1 + usize::from(has_blank_line || wants_space)));
            }
            wants_space = false;
        };
        for comment in source.comments_in(gap) {
            if is_open && source.line_breaks(cursor, comment.start) == 0 {
                text.push(' ');
            } else {
                break_line(&mut text, is_open, cursor, comment.start);
            }
            text.push_str(
                &comment
                    .of(source.text)
                    .replace(&format!("\n{}", source.indentation(comment.start)), "\n"),
            );
            (is_open, cursor) = (true, comment.end);
        }
        let ends_in_comment = cursor > gap.start && !source.ends_line(gap.end);
        if !is_last || ends_in_comment || !source.ends_line(source.trailing_end(gap.end)) {
            break_line(&mut text, is_open, cursor, gap.end);
        }
        self.buffer.overwrite(gap, text);
    }
}

fn key_of(property: &Property) -> &str {
    property.key.as_deref().expect("only a literal with fixed keys is split")
}
