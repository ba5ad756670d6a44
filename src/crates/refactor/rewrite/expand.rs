//! Writes one replacement, with the matches inside its captures replaced too.
//!
//! ```text
//! add(add(a, b), c)      add($A, $B) -> $A + $B      a + b + c
//! ```

use regraft_base::edit::Range;
use regraft_js::grammar::{Node, is_comment};

use super::alignment::span;
use super::comments::{Owner, Strays, line_end_after};
use super::kinds::{
    Bracket, code_in, code_range, is_expression, is_list, is_markup, is_text, is_type,
};
use super::layout::{Gap, Placed, lay_out};
use super::precedence::{Level, Slot};
use super::setting::Respelling;
use super::site::{Site, outermost, sites_in};
use super::template::Form;
use super::token::Token;
use super::writer::{Shift, Writer};

/// Writes a replacement, with the `{}` that JSX needs around code, or the `;` that a line which
/// starts with `(` needs. `within` is the file, or the capture that the site lies in.
pub fn write_in_place<'a>(
    out: &mut Writer<'_>,
    site: &Site<'a>,
    inner: &[Site<'a>],
    within: Range,
) {
    let (start, source) = (out.text.len(), out.file.source);
    let keeps_line_end = site.range.end < within.end || within.end == source.end();
    write(out, site, inner, site.slot, site.ends_line && keeps_line_end && !is_markup(&site.hit));

    if site.extends_a_chain() {
        out.enclose(start, ['(', ')']);
    }
    let is_code = match site.template.form {
        Form::Capture => site.nodes(&site.template.tokens[0]).iter().any(|it| !is_markup(it)),
        Form::Value(_) => true,
        _ => false,
    };
    if is_code && is_markup(&site.hit) && !out.text[start..].starts_with(['<', '{']) {
        out.enclose(start, ['{', '}']);
    }
    let written = &out.text[start..];
    let could_continue = written.starts_with(['(', '[', '`', '+', '-', '<'])
        || written.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '*']));
    if could_continue && site.after_open_statement().is_some_and(|it| within.contains(it)) {
        out.text.insert(start, ';');
    }
}

fn write<'a>(
    out: &mut Writer<'_>,
    site: &Site<'a>,
    inner: &[Site<'a>],
    slot: Slot,
    ends_line: bool,
) {
    let source = out.file.source;
    let placed = lay_out(site, source);
    let captures: Vec<_> = placed.iter().filter_map(|it| site.captured(&it.token)).collect();
    let comes_along = |comment: Range| {
        captures.iter().any(|capture| capture.contains(comment))
            || placed.iter().any(|it| matches!(it.gap, Gap::Source(gap) if gap.contains(comment)))
    };
    let comments = source.comments_in(site.range).iter().copied();
    let strays = comments.filter(|it| !comes_along(*it) && !it.contains(site.core));
    let strays = Strays::new(strays, &captures, source);

    let outer = out.indentation().to_owned();
    let has_block = site.needs_braces && !placed.is_empty();
    if site.needs_braces {
        out.text.push_str(if site.range.start < site.core.start { " {" } else { "{" });
    }
    if has_block {
        out.new_line(&(outer.clone() + out.file.style.indent));
    }
    let base = out.indentation().to_owned();
    let ends_line = if site.needs_braces { has_block } else { ends_line };
    Expansion { out, site, inner, base, strays }.write(&placed, slot, ends_line);
    if has_block {
        out.new_line(&outer);
    }
    out.text.extend(site.needs_braces.then_some('}'));
}

struct Expansion<'e, 'w, 'a> {
    out: &'e mut Writer<'w>,
    site: &'e Site<'a>,
    inner: &'e [Site<'a>],
    /// The indentation of the replacement's first line.
    base: String,
    strays: Strays,
}

/// The line that a token was written on.
struct Line {
    indentation: String,
    starts_with_token: bool,
}

impl Expansion<'_, '_, '_> {
    fn write(mut self, placed: &[Placed], slot: Slot, ends_line: bool) {
        let (site, first) = (self.site, self.out.text.len());
        if placed.is_empty() && ends_line {
            self.strays.write_alone(self.out);
        } else if !placed.is_empty() && !is_markup(&site.hit) {
            self.strays.write_leading(self.out, Owner::None);
        }
        let start = self.out.text.len();
        self.write_tokens(placed, slot);
        if let Form::Value(level) = site.template.form
            && slot.needs_parentheses(level, &self.out.text[start..])
        {
            self.out.enclose(start, ['(', ')']);
        }
        self.out.text.extend(site.needs_semicolon.then_some(';'));
        if ends_line {
            self.strays.end_line(self.out);
        }
        if let Some(comment) = &site.template.final_comment {
            let as_block = || format!("/*{} */", comment[2..].replace("*/", "* /"));
            let space = if self.out.text.len() > first { " " } else { "" };
            self.out.text.extend([space, &if ends_line { comment.clone() } else { as_block() }]);
        }
        self.strays.finish(self.out);
    }

    fn write_tokens(&mut self, placed: &[Placed], slot: Slot) {
        let mut lines = Vec::new();
        for (index, Placed { token, .. }) in placed.iter().enumerate() {
            if index > 0 {
                self.write_gap(placed, &lines);
            }
            let indentation = self.out.indentation().to_owned();
            lines.push(Line { indentation, starts_with_token: self.out.starts_line() });
            let start = self.out.text.len();
            match token.capture {
                Some(_) if self.site.template.form == Form::Capture => {
                    self.write_capture(token, slot)
                }
                Some(own_slot) => self.write_capture(token, own_slot),
                None => self.write_text(&token.text, token),
            }
            if !token.is_glued && !token.is_in_text && index > 0 {
                self.out.separate(start);
            }
        }
    }

    /// Writes what stands before the next token. `lines` has one entry for each token so far.
    fn write_gap(&mut self, placed: &[Placed], lines: &[Line]) {
        let Placed { token, gap, inside, .. } = &placed[lines.len()];
        let (source, unit) = (self.out.file.source, self.out.file.style.indent);
        let outer =
            inside.map_or(&self.base, |opener| &lines[placed[opener].anchor].indentation).clone();
        let has_break = match *gap {
            Gap::Source(gap) => gap.of(source.text).contains('\n'),
            Gap::Template => token.gap.contains('\n'),
            Gap::Item | Gap::Close { .. } => true,
        };
        let has_comments = matches!(*gap, Gap::Source(gap) if !source.comments_in(gap).is_empty());
        let is_in_list = inside.is_some_and(|it| is_list(&placed[it].token.parent_kind));
        // The comment in `a, // why` has to end its line, so the list gets a line break if it has
        // none.
        let needs_break = self.strays.needs_line_end() && is_in_list && !has_break && !has_comments;
        let closes = token.bracket == Some(Bracket::Close);
        let gap = if needs_break && !closes && placed[lines.len() - 1].token.is(",") {
            Gap::Item
        } else if needs_break && closes && line_end_after(self.site, source).is_none() {
            Gap::Close { comma: false }
        } else {
            *gap
        };
        match gap {
            Gap::Source(gap) => {
                let opener = inside.and_then(|opener| placed[opener].source_anchor);
                let shift =
                    Shift::new(source.indentation(opener.unwrap_or(self.site.core).start), &outer);
                let line_end = source.line_end(gap.start).min(gap.end);
                if line_end < gap.end && !token.is_in_text && source.comments_in(gap).is_empty() {
                    self.out.copy(Range::new(gap.start, line_end), &shift);
                    self.strays.end_line(self.out);
                    self.out.copy(Range::new(line_end, gap.end), &shift);
                } else {
                    self.out.copy(gap, &shift);
                }
            }
            Gap::Item => {
                let mut earlier = lines.iter().zip(placed).filter(|(_, it)| it.inside == *inside);
                let item = earlier.find(|(line, _)| line.starts_with_token);
                self.strays.end_line(self.out);
                self.out.new_line(&item.map_or(outer + unit, |(line, _)| line.indentation.clone()));
            }
            Gap::Close { comma } => {
                self.out.text.extend(comma.then_some(','));
                self.strays.end_line(self.out);
                self.out.new_line(&outer);
            }
            Gap::Template => match token.gap.rsplit_once('\n') {
                Some((above, indentation)) if !token.is_glued => {
                    if !token.is_in_text {
                        self.strays.end_line(self.out);
                    }
                    above.matches('\n').for_each(|_| self.out.new_line(""));
                    let levels = self.site.template.levels(indentation);
                    self.out.new_line(&(self.base.clone() + &unit.repeat(levels)));
                }
                _ => self.out.text.push_str(&token.gap),
            },
        }
    }

    fn write_text(&mut self, text: &str, token: &Token) {
        let indentation = if token.is_verbatim { "" } else { &self.base };
        let line_break = [self.out.file.style.newline, indentation].concat();
        self.out.text.push_str(&text.replace("\r\n", "\n").replace('\n', &line_break));
    }

    fn write_capture(&mut self, token: &Token, slot: Slot) {
        if let Some(text) = self.site.transformed(token) {
            return self.write_transformed(&text, token, slot);
        }
        let mut nodes = self.site.nodes(token);
        let Some(whole) = span(&nodes) else { return };
        match self.site.respelling(token) {
            Respelling::Text(text) => return self.out.text.push_str(&text),
            Respelling::Between(open, close) => {
                self.out.text.push_str(open);
                self.write_source(whole);
                return self.out.text.push_str(close);
            }
            Respelling::Inner(node) => nodes = vec![node],
            Respelling::AsItIs | Respelling::Impossible => {}
        }
        if token.is_in_text {
            return self.write_source(whole);
        }
        self.strays.write_leading(self.out, Owner::Before(whole.start));
        if let [node] = &nodes[..] {
            self.write_node(&without_parentheses(node, slot), slot);
        } else {
            let start = self.out.text.len();
            self.write_source(whole);
            if nodes.iter().any(|node| node.kind() == ",") && !slot.is_loose() {
                self.out.enclose(start, ['(', ')']);
            }
        }
        self.strays.write_trailing(self.out, Owner::After(whole.end));
    }

    fn write_transformed(&mut self, text: &str, token: &Token, slot: Slot) {
        let start = self.out.text.len();
        self.write_text(text, token);
        if !token.is_in_text
            && !slot.is_loose()
            && Level::of_text(text, *self.site.hit.lang())
                .is_some_and(|it| slot.needs_parentheses(it, text))
        {
            self.out.enclose(start, ['(', ')']);
        }
    }

    fn write_node(&mut self, node: &Node<'_>, slot: Slot) {
        let (start, whole) = (self.out.text.len(), code_range(node));
        let is_value = is_expression(node) || is_type(node);
        match sites_in(self.inner, whole) {
            [site, inner @ ..] if is_value && site.range == whole => {
                write(self.out, site, inner, slot, false);
            }
            _ => {
                self.write_source(whole);
                if is_value && slot.needs_parentheses(Level::of(node), &self.out.text[start..]) {
                    self.out.enclose(start, ['(', ')']);
                }
            }
        }
    }

    fn write_source(&mut self, whole: Range) {
        let (shift, source) = (self.out.shift_from(whole.start), self.out.file.source);
        let mut copied = whole.start;
        for (site, inner) in outermost(sites_in(self.inner, whole)) {
            let has_source_before = site.range.start > copied;
            self.out.copy(Range::new(copied, site.range.start.max(copied)), &shift);
            let start = self.out.text.len();
            write_in_place(self.out, site, inner, whole);
            if has_source_before && !is_text(&site.hit.kind()) {
                self.out.separate(start);
            }
            copied = site.range.end.clamp(copied, whole.end);
            // A deletion of whole lines can take white space from outside the capture. That is not
            // copied, so drop the white space on the inside.
            if site.is_deletion && site.range.start < whole.start {
                copied = source.skip_spaces(copied).min(whole.end);
            } else if site.is_deletion && site.range.end > whole.end {
                self.out.text.truncate(self.out.text.trim_end().len());
            }
            if let Some(at) = site.guard.filter(|at| (copied..whole.end).contains(at)) {
                self.out.copy(Range::new(copied, at), &shift);
                self.out.text.push(';');
                copied = at;
            }
        }
        self.out.copy(Range::new(copied, whole.end), &shift);
    }
}

/// `(a + b).f()` gives `f(a + b)`: parentheses go if only their old place needed them.
fn without_parentheses<'a>(node: &Node<'a>, slot: Slot) -> Node<'a> {
    let is_plain =
        node.kind() == "parenthesized_expression" && !node.children().any(|it| is_comment(&it));
    let is_spare = |inner: &Node<'_>| {
        let needs = |slot: Slot| slot.needs_parentheses(Level::of(inner), &inner.text());
        slot.is_loose() && !needs(slot) && needs(Slot::of(node)) && !node.text().contains('\n')
    };
    match code_in(node).next() {
        Some(inner) if is_plain && is_spare(&inner) => inner,
        _ => node.clone(),
    }
}
