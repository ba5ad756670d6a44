//! A file as the pieces that are laid out one by one: its statements, members and decorators, at
//! any depth. Each has a hole for the inside of each of its blocks.

use memchr::memmem;
use regraft_base::edit::Range;
use swc_ecma_ast::{ClassMember, Decorator, ModuleItem, Stmt, Str, TplElement, TsTypeElement};
use swc_ecma_visit::{Visit, VisitWith};

use super::Options;
use super::doc::Doc;
use super::print::Printer;
use super::render::{Rendered, render};
use crate::syntax::{Language, Source, parse_without_scopes, range};

const EXEMPTIONS: [&str; 2] = ["prettier-ignore", "biome-ignore format"];

pub struct Statements<'a> {
    text: &'a str,
    comments: Vec<Range>,
    /// Each before those inside it.
    pub all: Vec<Statement<'a>>,
    multiline_strings: Vec<Range>,
}

pub struct Statement<'a> {
    pub range: Range,
    doc: Doc<'a>,
}

impl<'a> Statements<'a> {
    pub fn read(text: &'a str, language: Language, options: &Options) -> Option<Self> {
        Self::read_where(text, &[Range::new(0, text.len() as u32)], language, options, &|_| true)
    }

    /// Those in `parts`, without the ones that `is_wanted` leaves out and all that is inside these.
    pub fn read_where(
        text: &'a str,
        parts: &[Range],
        language: Language,
        options: &Options,
        is_wanted: &dyn Fn(Range) -> bool,
    ) -> Option<Self> {
        let parsed = parse_without_scopes(text, parts, language).ok()?;
        let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        let may_have_exemptions = EXEMPTIONS.into_iter().any(has);
        let printer = Printer { text, comments: &parsed.comments, options };
        let mut collector = Collector {
            printer,
            is_wanted,
            may_have_exemptions,
            all: Vec::new(),
            multiline_strings: Vec::new(),
        };
        parsed.program.visit_with(&mut collector);
        let Collector { mut all, mut multiline_strings, .. } = collector;
        all.sort_by_key(|statement| statement.range.start);
        multiline_strings.sort_unstable();
        Some(Self { text, comments: parsed.comments, all, multiline_strings })
    }

    pub fn source(&self) -> Source<'_> {
        Source { text: self.text, comments: &self.comments }
    }

    pub fn is_in_string(&self, offset: u32) -> bool {
        let next = self.multiline_strings.partition_point(|string| string.start < offset);
        next > 0 && offset <= self.multiline_strings[next - 1].end
    }
}

impl Statement<'_> {
    /// How it should be written after `line`, and how it is written, both without the insides of
    /// their blocks. `None` if they differ in more than layout, or it shares its line.
    pub fn render(
        &self,
        source: Source<'_>,
        line: &str,
        options: &Options,
    ) -> Option<(Rendered, String)> {
        if !matches!(line.trim_start(), "" | ";") {
            return None;
        }
        let rendered = render(&self.doc, line, options);
        let (mut own_text, mut copied) =
            (String::with_capacity(rendered.text.len()), self.range.start);
        for block in &rendered.blocks {
            let before = source.slice(copied, block.inside.start);
            own_text.extend([before, options.newline, source.indentation(block.inside.end)]);
            copied = block.inside.end;
        }
        own_text.push_str(source.slice(copied, self.range.end));
        let is_last_on_line = source.ends_line(source.trailing_end(self.range.end));
        let loses_semicolon = own_text.ends_with(';') && !rendered.text.ends_with(';');
        let is_safe = is_last_on_line
            && !(loses_semicolon && source.continues_statement(self.range.end))
            && (rendered.text == own_text || substance(&rendered.text).eq(substance(&own_text)));
        is_safe.then_some((rendered, own_text))
    }
}

/// The characters that no layout adds or takes away.
fn substance(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b",;()|'\"".contains(byte))
}

struct Collector<'s, 'a> {
    printer: Printer<'s, 'a>,
    is_wanted: &'s dyn Fn(Range) -> bool,
    may_have_exemptions: bool,
    all: Vec<Statement<'a>>,
    multiline_strings: Vec<Range>,
}

impl<'a> Collector<'_, 'a> {
    fn add(&mut self, whole: Range, doc: Option<Doc<'a>>) {
        let source = self.printer.source();
        let range = source.own_part(whole);
        // Its other lines are as a person wants them, but its blocks are looked at all the same.
        let is_exempt = self.may_have_exemptions && {
            let comments =
                source.comments_in(Range::new(source.attached_start(range.start), range.end));
            comments
                .iter()
                .any(|it| EXEMPTIONS.iter().any(|words| it.of(source.text).contains(words)))
        };
        self.all.extend(doc.filter(|_| !is_exempt).map(|doc| Statement { range, doc }));
    }

    fn add_string(&mut self, string: Range) {
        if string.of(self.printer.text).contains('\n') {
            self.multiline_strings.push(string);
        }
    }
}

impl Visit for Collector<'_, '_> {
    fn visit_module_item(&mut self, item: &ModuleItem) {
        if !(self.is_wanted)(range(item)) {
            return;
        }
        let doc = match item {
            ModuleItem::ModuleDecl(declaration) => self.printer.module_declaration(declaration),
            ModuleItem::Stmt(statement) => self.printer.statement(statement),
        };
        self.add(range(item), doc);
        item.visit_children_with(self);
    }

    fn visit_stmts(&mut self, statements: &[Stmt]) {
        let is_wanted = self.is_wanted;
        for statement in statements.iter().filter(|it| is_wanted(range(*it))) {
            self.add(range(statement), self.printer.statement(statement));
            statement.visit_children_with(self);
        }
    }

    fn visit_class_member(&mut self, member: &ClassMember) {
        if (self.is_wanted)(range(member)) {
            let own = Range::new(self.printer.own_start(member), range(member).end);
            self.add(own, self.printer.class_member(member));
            member.visit_children_with(self);
        }
    }

    fn visit_ts_type_element(&mut self, member: &TsTypeElement) {
        if (self.is_wanted)(range(member)) {
            self.add(range(member), self.printer.type_member(member));
            member.visit_children_with(self);
        }
    }

    fn visit_decorator(&mut self, decorator: &Decorator) {
        self.add(range(decorator), self.printer.decorator(decorator));
        decorator.visit_children_with(self);
    }

    fn visit_str(&mut self, string: &Str) {
        self.add_string(range(string));
    }

    fn visit_tpl_element(&mut self, text: &TplElement) {
        self.add_string(range(text));
    }
}
