//! One record, whole if there is room, and otherwise the lines that say most.

use std::cmp::Reverse;

use regraft_base::wording::{count, printable};

use super::Frames;
use crate::abridge::{GAP, LINES_CUT};
use crate::query::Query;
use crate::record::json::{self, Role};
use crate::record::{Line, names_exception};

const MARGIN: &str = "  ";
const MAX_LINE_BYTES: usize = 500;
/// A line is left out rather than cut to less.
const MIN_LINE_BYTES: usize = 60;
const MAX_SOURCES_BYTES: usize = 90;
const MAX_NOTE_BYTES: usize = "  (and 1000 more lines)\n".len();

pub struct Example<'a> {
    query: &'a Query,
    lines: Vec<Shown>,
    /// The first frames in the workspace, as `FILE:LINE`.
    pub sources: Vec<String>,
}

struct Shown {
    text: String,
    worth: Worth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// Of no use without the lines around it.
    Context,
    OwnFrame,
    MarkedCode,
    Message,
    /// It has words of the query that no better line has.
    Relevant,
    Head,
    Exception,
    MostRelevant,
}

impl<'a> Example<'a> {
    pub fn new(record: &str, query: &'a Query, frames: &Frames<'_>) -> Self {
        let mut texts: Vec<_> =
            record.lines().flat_map(spell_out).filter(|it| !it.trim().is_empty()).collect();
        texts.dedup();
        // ESLint names a file once, above its problems.
        let problem = texts
            .get(1..)
            .unwrap_or_default()
            .iter()
            .find(|it| it.contains("  error  "))
            .or(texts.get(1));
        let line = problem.and_then(|it| it.trim_start().split_once(':')?.0.parse::<u32>().ok());
        if let Some(line) = line
            && texts[0].contains(['/', '\\'])
            && !texts[0].contains(' ')
        {
            texts[0] += &format!(":{line}");
        }
        let source = Line::new(record.lines().next().unwrap_or_default().as_bytes()).source;
        if let Some(first) = texts.first_mut() {
            first.insert_str(0, &String::from_utf8_lossy(source));
        }
        let mut sources: Vec<String> = Vec::new();
        let mut lines = Vec::new();
        for text in &texts {
            let (text, source) = frames.localise(text);
            let worth = worth(Line::new(text.as_bytes()), source.is_some());
            let fits = |it: &String| {
                sources.iter().chain([it]).map(|it| it.len() + 2).sum::<usize>()
                    <= MAX_SOURCES_BYTES
            };
            sources.extend(
                source.filter(|it| !sources.contains(it) && (fits(it) || sources.is_empty())),
            );
            lines.push(Shown {
                text: printable(&text.replace(['\r', '\0'], " ")).into_owned(),
                worth,
            });
        }
        promote(&mut lines, query);
        Self { query, lines, sources }
    }

    /// At most that many, in whole lines.
    pub fn in_bytes(&self, bytes: usize) -> String {
        let line = format!("{MARGIN}Source: {}\n", printable(&self.sources.join(", ")));
        let sources = if !self.sources.is_empty() && line.len() * 2 <= bytes { &line } else { "" };
        let mut room = bytes - sources.len();
        let whole =
            self.lines.iter().map(|line| framed(&cut(&line.text, MAX_LINE_BYTES, self.query)));
        let whole: String = whole.collect();
        if whole.len() <= room {
            return whole + sources;
        }

        room = room.saturating_sub(if self.lines.len() > 1 { MAX_NOTE_BYTES } else { 0 });
        let mut order: Vec<_> = (0..self.lines.len())
            .filter(|index| self.lines[*index].worth > Worth::Context)
            .collect();
        order.sort_by_key(|index| Reverse(self.lines[*index].worth));
        let essential =
            order.iter().filter(|index| self.lines[**index].worth >= Worth::Head).count();
        let mut chosen = vec![None; self.lines.len()];
        for (rank, index) in order.into_iter().enumerate() {
            // The lines that are essential leave each other some room.
            let share = if rank + 1 < essential { room * 3 / 4 } else { room };
            let (text, limit) =
                (self.lines[index].text.trim_start(), share.saturating_sub(framed("").len()));
            if text.len() <= limit
                || (limit >= MIN_LINE_BYTES && self.lines[index].worth >= Worth::Message)
            {
                let line = framed(&cut(text, limit.min(MAX_LINE_BYTES), self.query));
                room -= line.len();
                chosen[index] = Some(line);
            }
        }
        let stands_for = |line: &Shown| line.text.strip_prefix(LINES_CUT)?.parse::<u16>().ok();
        let left_out = self.lines.iter().zip(&chosen).filter(|(_, chosen)| chosen.is_none());
        let left_out = left_out.map(|(line, _)| stands_for(line).map_or(1, usize::from)).sum();
        let note =
            (left_out > 0).then(|| framed(&format!("(and {})", count(left_out, "more line"))));
        let text: String = chosen.into_iter().flatten().chain(note).collect();
        if text.len() + sources.len() <= bytes { text + sources } else { String::new() }
    }
}

fn framed(text: &str) -> String {
    format!("{MARGIN}{text}\n")
}

/// At most `bytes` of a line, and among them what the query finds.
pub fn cut(text: &str, bytes: usize, query: &Query) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let kept = bytes - 2 * GAP.len();
    let part = |start: usize, length: usize| {
        let start = text.ceil_char_boundary(start);
        &text[start..text.floor_char_boundary(start + length)]
    };
    match query.focus(text.as_bytes()).filter(|at| *at > kept * 3 / 4) {
        Some(at) => {
            let start = (at - kept / 4).min(text.len() - kept * 3 / 4);
            let (head, around) = (part(0, kept / 4), part(start, kept * 3 / 4));
            let goes_on = start + kept * 3 / 4 < text.len();
            [head, GAP, around, if goes_on { GAP.trim_end() } else { "" }].concat()
        }
        None => [part(0, kept + GAP.len()), GAP.trim_end()].concat(),
    }
}

/// A line without its time. JSON becomes its messages, then its other fields, then its stack.
pub fn spell_out(raw: &str) -> Vec<String> {
    let line = Line::new(raw.as_bytes());
    if !line.is_json() {
        return vec![String::from_utf8_lossy(line.body).into_owned()];
    }
    let (mut messages, mut others, mut stack) = (Vec::new(), Vec::new(), String::new());
    for field in json::fields(line.body) {
        match field.role() {
            Role::Message => messages.push(field.text().trim_end().to_owned()),
            Role::Stack => stack.extend([&field.text(), "\n"]),
            Role::Code | Role::Other => {
                others.push(format!("{}={}", String::from_utf8_lossy(field.key), field.text()))
            }
            Role::Level | Role::Time | Role::Origin => {}
        }
    }
    // A stack starts with its error's type and message.
    messages.retain(|message| !stack.contains(message));
    others.retain(|it| it.strip_prefix("type=").is_none_or(|name| !stack.starts_with(name)));
    let head = messages.into_iter().chain(others).collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = head.lines().chain(stack.lines()).map(str::to_owned).collect();
    if lines.is_empty() { vec![raw.to_owned()] } else { lines }
}

fn worth(line: Line<'_>, has_source: bool) -> Worth {
    let text = line.cause();
    let has_words =
        text.strip_prefix(b"npm error").unwrap_or(text).iter().any(u8::is_ascii_alphanumeric);
    match () {
        () if text.starts_with(LINES_CUT.as_bytes()) => Worth::Context,
        () if line.is_frame() && has_source => Worth::OwnFrame,
        () if line.is_quoted_code() && text.starts_with(b">") => Worth::MarkedCode,
        () if line.is_frame() || line.is_quoted_code() || !has_words => Worth::Context,
        () if names_exception(text) => Worth::Exception,
        () => Worth::Message,
    }
}

/// Raises the first line, and those that the query asks for.
fn promote(lines: &mut [Shown], query: &Query) {
    // Node starts a crash with a place and the code there, and points at it.
    let is_crash = lines.get(2).is_some_and(|line| Line::new(line.text.as_bytes()).is_pointer())
        && lines.get(3).is_some_and(|line| line.worth == Worth::Exception);
    if is_crash {
        (lines[0].worth, lines[1].worth) = (Worth::Context, Worth::MarkedCode);
    } else if let Some(first) = lines.first_mut() {
        first.worth = first.worth.max(Worth::Head);
    }

    let mut unseen = match query {
        Query::Words(words) => words.specific(),
        Query::Pattern(_) => 1,
    };
    let matched: Vec<_> = lines.iter().map(|line| query.matched_in(&line.text).either()).collect();
    let mut worth = Worth::MostRelevant;
    // Code and frames have many words by chance, so they count only for what no message has.
    for least in [Worth::Message, Worth::Context] {
        while let Some(best) = (0..lines.len())
            .filter(|index| lines[*index].worth >= least && matched[*index] & unseen != 0)
            .max_by_key(|index| {
                ((matched[*index] & unseen).count_ones(), lines[*index].worth, Reverse(*index))
            })
        {
            lines[best].worth = lines[best].worth.max(worth);
            (unseen, worth) = (unseen & !matched[best], Worth::Relevant);
        }
    }
}
