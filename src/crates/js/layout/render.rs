//! Decides which groups of a [`Doc`] break, from the outside in, and writes the text.

use std::iter::repeat_n;
use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use regraft_base::edit::Range;
use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use super::Options;
use super::doc::{Doc, Indent, Part};

const USUAL_STEPS: usize = 16;

pub struct Rendered {
    pub text: String,
    pub blocks: Vec<Block>,
}

pub struct Block {
    /// In the source, between the braces.
    pub inside: Range,
    /// In the rendered text: a line break, and the indentation of the closing brace.
    pub gap: Range,
}

/// Levels of indentation, and the spaces that line something up after them.
#[derive(Clone, Copy, Default)]
struct Margin {
    levels: usize,
    spaces: usize,
    /// How many runs those spaces are. Each becomes a tab if a tab follows.
    runs: usize,
}

#[derive(Clone, Copy)]
struct Step<'d, 'a> {
    doc: &'d Doc<'a>,
    margin: Margin,
    is_flat: bool,
}

impl<'d, 'a> Step<'d, 'a> {
    fn with(self, doc: &'d Doc<'a>) -> Self {
        Self { doc, ..self }
    }

    fn flat(self, is_flat: bool) -> Self {
        Self { is_flat, ..self }
    }
}

/// `line` is the text that comes before `doc` on its first line.
pub fn render(doc: &Doc<'_>, line: &str, options: &Options) -> Rendered {
    let code = line.trim_start_matches([' ', '\t']);
    let margin = margin_of(&line[..line.len() - code.len()]);
    let mut renderer = Renderer {
        options,
        steps: Vec::with_capacity(USUAL_STEPS),
        comments: Vec::new(),
        broken_groups: FxHashSet::default(),
        column: margin.levels * options.tab_width + margin.spaces + code.width(),
        must_measure_again: false,
        out: Rendered { text: String::with_capacity(doc.width as usize), blocks: Vec::new() },
    };
    renderer.take(Step { doc, margin, is_flat: false });
    while let Some(step) = renderer.steps.pop().or_else(|| renderer.comments.pop()) {
        renderer.take(step);
    }
    renderer.out
}

fn margin_of(indentation: &str) -> Margin {
    let levels = indentation.matches('\t').count();
    let spaces = indentation.len() - levels;
    Margin { levels, spaces, runs: usize::from(spaces > 0) }
}

struct Renderer<'d, 'a> {
    options: &'d Options,
    /// What is left to write, last first.
    steps: Vec<Step<'d, 'a>>,
    /// Those that wait for the end of the line.
    comments: Vec<Step<'d, 'a>>,
    broken_groups: FxHashSet<*const Doc<'a>>,
    column: usize,
    /// Only the first line of a group was measured, and that has ended.
    must_measure_again: bool,
    out: Rendered,
}

impl<'d, 'a> Renderer<'d, 'a> {
    fn take(&mut self, step: Step<'d, 'a>) {
        if step.is_flat && !step.doc.will_break && !self.must_measure_again {
            self.column += step.doc.width as usize;
            return self.write_flat(step);
        }
        match &step.doc.part {
            Part::Text(text) if !step.doc.will_break => {
                self.out.text.push_str(text);
                self.column += step.doc.width as usize;
            }
            Part::Text(text) => self.write(text),
            Part::AtLineEnd(comment) => self.comments.push(step.with(comment)),
            Part::Line(Some(flat)) if step.is_flat => self.write(flat),
            Part::Line(_) | Part::Block(_) if !self.comments.is_empty() => {
                self.steps.push(step);
                self.steps.extend(self.comments.drain(..).rev());
            }
            Part::Line(_) => self.break_line(step),
            Part::Block(inside) => {
                let start = self.out.text.len() as u32;
                self.break_line(step);
                let gap = Range::new(start, self.out.text.len() as u32);
                self.out.blocks.push(Block { inside: *inside, gap });
            }
            Part::List(parts) => self.steps.extend(parts.iter().rev().map(|it| step.with(it))),
            Part::Indent(indented) => {
                let (indent, inner) = &**indented;
                let margin = self.indented(step.margin, indent);
                self.steps.push(Step { margin, ..step.with(inner) });
            }
            Part::Group { inner, is_broken } => {
                let flat = step.with(inner).flat(true);
                let is_settled = self.is_settled(step);
                let is_flat = !is_broken && (is_settled || self.fits(flat));
                if !is_flat {
                    self.broken_groups.insert(Rc::as_ptr(inner));
                }
                self.steps.push(flat.flat(is_flat));
            }
            Part::Choice(options) => {
                let is_settled = self.is_settled(step);
                let (last, others) = options.split_last().expect("a choice has options");
                let mut flat = others.iter().map(|option| step.with(option).flat(true));
                let chosen = flat.find(|option| is_settled || self.fits(*option));
                self.steps.push(chosen.unwrap_or(step.with(last).flat(false)));
            }
            Part::IfBroken(it) => self.write(if step.is_flat { it.flat } else { it.broken }),
        }
    }

    /// For what is known to go on one line, so that nothing is left to decide.
    fn write_flat(&mut self, step: Step<'d, 'a>) {
        match &step.doc.part {
            Part::Text(text) => self.out.text.push_str(text),
            Part::Line(flat) => self.out.text.push_str(flat.unwrap_or_default()),
            Part::IfBroken(either) => self.out.text.push_str(either.flat),
            Part::AtLineEnd(comment) => self.comments.push(step.with(comment)),
            Part::List(parts) => parts.iter().for_each(|it| self.write_flat(step.with(it))),
            Part::Indent(indented) => {
                let margin = self.indented(step.margin, &indented.0);
                self.write_flat(Step { margin, ..step.with(&indented.1) });
            }
            Part::Group { inner, .. } => self.write_flat(step.with(inner)),
            Part::Choice(options) => self.write_flat(step.with(&options[0])),
            Part::Block(_) => unreachable!("a block breaks"),
        }
    }

    fn has_broken(&self, group: &Doc<'a>) -> bool {
        matches!(&group.part, Part::Group { inner, .. } if self.broken_groups.contains(&Rc::as_ptr(inner)))
    }

    /// Whether a group around this one was seen to fit.
    fn is_settled(&mut self, step: Step<'d, 'a>) -> bool {
        !std::mem::take(&mut self.must_measure_again) && step.is_flat
    }

    fn indented(&self, margin: Margin, indent: &Indent<'a>) -> Margin {
        let Margin { levels, spaces, runs } = margin;
        match indent {
            Indent::After(group) if !self.has_broken(group) => margin,
            Indent::Level | Indent::After(_) if self.options.uses_tabs => {
                Margin { levels: levels + runs + 1, ..Margin::default() }
            }
            Indent::Level | Indent::After(_) => {
                Margin { spaces: spaces + self.options.tab_width, ..margin }
            }
            Indent::Spaces(more) => Margin { levels, spaces: spaces + more, runs: runs + 1 },
            Indent::Margin(indentation) => margin_of(indentation),
        }
    }

    fn write(&mut self, text: &str) {
        self.out.text.push_str(text);
        match text.rsplit_once('\n') {
            Some((_, last)) => (self.column, self.must_measure_again) = (last.width(), true),
            None => self.column += text.width(),
        }
    }

    fn break_line(&mut self, step: Step<'d, 'a>) {
        let (text, Margin { levels, spaces, .. }) = (&mut self.out.text, step.margin);
        text.truncate(text.trim_end_matches([' ', '\t']).len());
        text.push_str(self.options.newline);
        text.extend(repeat_n('\t', levels).chain(repeat_n(' ', spaces)));
        self.column = levels * self.options.tab_width + spaces;
        self.must_measure_again |= step.is_flat;
    }

    /// Whether there is room for `first`, and for what follows up to the next place that may break.
    fn fits(&self, first: Step<'d, 'a>) -> bool {
        let mut column = self.column;
        let mut steps = [&first].into_iter().chain(self.steps.iter().rev());
        steps
            .try_for_each(|step| self.measure(step.doc, step.is_flat, &mut column))
            .break_value()
            .unwrap_or(column <= self.options.width)
    }

    /// Adds to `column`, and breaks with whether the line fits once that is known.
    fn measure(&self, doc: &Doc<'a>, is_flat: bool, column: &mut usize) -> ControlFlow<bool> {
        if *column > self.options.width {
            return Break(false);
        }
        match &doc.part {
            _ if is_flat && !doc.will_break => *column += doc.width as usize,
            Part::Text(text)
                if doc.will_break
                    && let Some((line, _)) = text.split_once('\n') =>
            {
                return Break(*column + line.trim_end().width() <= self.options.width);
            }
            Part::Text(_) | Part::AtLineEnd(_) => *column += doc.width as usize,
            Part::Line(Some(flat)) if is_flat => *column += flat.len(),
            Part::Line(_) | Part::Block(_) => return Break(true),
            Part::List(parts) => {
                parts.iter().try_for_each(|it| self.measure(it, is_flat, column))?
            }
            Part::Indent(indented) => self.measure(&indented.1, is_flat, column)?,
            Part::Group { inner, is_broken } => {
                self.measure(inner, is_flat && !is_broken, column)?
            }
            Part::Choice(options) => {
                let option = if is_flat { 0 } else { options.len() - 1 };
                self.measure(&options[option], is_flat, column)?;
            }
            Part::IfBroken(it) => *column += if is_flat { it.flat.len() } else { it.broken.len() },
        }
        Continue(())
    }
}
