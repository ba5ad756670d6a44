//! Keeps the `@param` lines above a declaration in step with its parameters.

use regraft_base::edit::Range;
use regraft_js::syntax::Language;
use regraft_js::syntax::names::words;

use super::lists::Writer;
use super::plan::Slot;
use super::sites::Callable;

/// `{{ a: 1 }} name` without the type.
fn after_type(text: &str) -> &str {
    let mut depth = 0;
    let end = text.trim_start().find(|it| {
        depth += i32::from(it == '{') - i32::from(it == '}');
        depth == 0
    });
    &text.trim_start()[end.unwrap_or(0)..]
}

impl Writer<'_> {
    /// Unless each parameter has a line, lines are only removed.
    pub fn documentation(&mut self, callable: &Callable) {
        let source = self.source;
        let Some(comment) = source.comments.iter().rfind(|it| it.end <= callable.whole.start)
        else {
            return;
        };
        let between = source.slice(comment.end, callable.list.start);
        if between.contains([';', '{', '}']) || between.trim().lines().count() > 2 {
            return;
        }
        let lines =
            comment.of(source.text).split_inclusive('\n').scan(comment.start, |at, line| {
                Some((std::mem::replace(at, *at + line.len() as u32), line))
            });
        let ends_entry = |line: &str| {
            matches!(
                line.trim_start().trim_start_matches('*').trim_start().chars().next(),
                None | Some('@' | '/')
            )
        };
        let mut entries: Vec<(Range, Option<usize>)> = Vec::new();
        for (start, line) in lines {
            let end = start + line.len() as u32;
            let named = line
                .split_once("@param")
                .filter(|_| line.trim_start().starts_with("* ") && line.ends_with('\n'))
                .map(|it| after_type(it.1));
            let position = named.and_then(|rest| {
                callable
                    .parameters
                    .iter()
                    .position(|it| it.name.as_deref() == words(rest).find(|it| !it.is_empty()))
            });
            match entries.last_mut().filter(|it| it.0.end == start) {
                Some(last)
                    if named.is_none() && !ends_entry(line)
                        || position.is_some() && position == last.1 =>
                {
                    last.0.end = end
                }
                _ => entries.extend(named.map(|_| (Range::new(start, end), position))),
            }
        }
        let is_whole = entries.iter().map(|it| it.1).eq((0..callable.parameters.len()).map(Some))
            && entries.windows(2).all(|it| it[0].0.end == it[1].0.start);
        let Some((first, last)) = entries.first().zip(entries.last()).filter(|_| is_whole) else {
            let dropped = entries.iter().filter(|it| it.1.is_some_and(|at| !self.plan.keeps(at)));
            return self.done.extend(dropped.map(|it| (it.0.start, (it.0, String::new()))));
        };
        let model = first.0.of(source.text);
        let (lead, newline) = (
            &model[..model.find('@').unwrap_or(0)],
            if model.ends_with("\r\n") { "\r\n" } else { "\n" },
        );
        let entry = |slot: &Slot| match slot {
            Slot::Old(at) => entries.get(*at).map(|it| it.0.of(source.text).to_owned()),
            Slot::New(new)
                if self.files.language(self.file) == Language::JavaScript
                    && model.contains("@param {") =>
            {
                let name =
                    if new.is_optional { format!("[{}]", new.name) } else { new.name.to_string() };
                Some(format!(
                    "{lead}@param {{{}}} {name}{newline}",
                    new.kind.as_deref().unwrap_or("*")
                ))
            }
            Slot::New(new) => Some(format!("{lead}@param {}{newline}", new.name)),
        };
        let block = Range::new(first.0.start, last.0.end);
        self.done.insert(block.start, (block, self.plan.slots.iter().filter_map(entry).collect()));
    }
}
