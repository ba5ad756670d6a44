//! The imports at the top of the file, and the few declarations that follow them.
//!
//! The statements that open the file and are nothing but imports are replaced where they stand.
//! Every other import joins them, in the order in which its target used to load.
//!
//! ```js
//! import { createRequire } from 'node:module';
//! import config from './config.js';
//! const require = createRequire(import.meta.url);
//! ```

use regraft_base::edit::Range;
use regraft_js::syntax::{Style, print};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use crate::esm::construct::Construct;

/// Further imports of one module are not looked at for reuse, so that the work stays linear.
const MAX_REUSED_LINES: usize = 64;

#[derive(Default)]
pub struct ImportBlock {
    pub lines: Vec<ImportLine>,
    by_specifier: FxHashMap<String, Vec<usize>>,
    /// For what the new code itself needs.
    helpers: Vec<ImportLine>,
    /// TypeScript's `import A = b.A`, which linters count among the imports.
    pub aliases: Vec<String>,
    /// Written imports that rewriting has left nothing of.
    pub dropped: Vec<Range>,
    /// The default imports that rewriting has added, by their specifiers.
    pub objects: FxHashMap<String, String>,
    /// Statements that go between the imports and the rest.
    pub prelude: Vec<String>,
    /// The statements that open the file, and are wholly imports now.
    pub statements: Vec<Range>,
    /// A tool objects to a second import of a module, so comments and layout give way.
    has_one_each: bool,
}

#[derive(Clone, Default)]
pub struct ImportLine {
    /// With its quotes.
    pub specifier: String,
    pub is_json: bool,
    pub default: Option<String>,
    pub namespace: Option<String>,
    /// Each exported name with its local one.
    pub names: Vec<(String, String)>,
    /// The text of `names`, where that has a layout or comments of its own.
    pub written_names: Option<String>,
    /// Whether it is from a function, and then its offset.
    pub order: (bool, u32),
    /// The opening statement that it replaces.
    pub home: Option<Range>,
    pub comments_above: Vec<String>,
    pub comments_after: Vec<String>,
    pub starts_group: bool,
}

impl ImportLine {
    pub fn code(&self, style: Style) -> String {
        let specifiers: Vec<_> = self
            .names
            .iter()
            .map(|(name, local)| print::import_specifier(name, local, style))
            .collect();
        let other_width = self.specifier.len()
            + self.default.as_ref().map_or(0, String::len)
            + "import  from ;".len();
        let names = self.written_names.clone().or_else(|| {
            (!specifiers.is_empty()).then(|| print::braces(&specifiers, other_width, style))
        });
        let namespace = self.namespace.as_ref().map(|name| format!("* as {name}"));
        let clause: Vec<_> =
            self.default.clone().into_iter().chain(namespace).chain(names).collect();
        let from =
            if clause.is_empty() { String::new() } else { format!("{} from ", clause.join(", ")) };
        let attributes = if self.is_json { json_attribute(style) } else { String::new() };
        format!("import {from}{}{attributes}", self.specifier)
    }

    fn text(&self, style: Style) -> String {
        let mut text = String::new();
        for comment in &self.comments_above {
            text.extend([comment, style.newline]);
        }
        text.extend([&self.code(style), style.semicolon()]);
        for (index, comment) in self.comments_after.iter().enumerate() {
            let follows_line_comment =
                index > 0 && self.comments_after[index - 1].starts_with("//");
            text.extend([if follows_line_comment { style.newline } else { " " }, comment]);
        }
        text
    }

    /// Whether two imports of one module can be one declaration.
    fn can_absorb(&self, other: &Self) -> bool {
        let has_names = !(self.names.is_empty() && other.names.is_empty());
        let clashes = (self.default.is_some() && other.default.is_some())
            || (self.namespace.is_some() && other.namespace.is_some())
            || (has_names && (self.namespace.is_some() || other.namespace.is_some()));
        !clashes
    }

    /// Whether that would move no comment, and lose no layout.
    fn absorbs_neatly(&self, other: &Self) -> bool {
        other.comments_above.is_empty()
            && other.comments_after.is_empty()
            && (self.names.is_empty()
                || other.names.is_empty()
                || (self.written_names.is_none() && other.written_names.is_none()))
    }
}

pub fn json_attribute(style: Style) -> String {
    format!(
        " with {}",
        print::braces(&[format!("type: {}", print::string("json", style.quote))], 0, style)
    )
}

impl ImportBlock {
    pub fn new(has_one_each: bool) -> Self {
        Self { has_one_each, ..Self::default() }
    }

    /// The lines that import from `specifier`, with their places in `lines`.
    pub fn lines_from(&self, specifier: &str) -> impl Iterator<Item = (usize, &ImportLine)> {
        let places = self.by_specifier.get(specifier).into_iter().flatten();
        places.take(MAX_REUSED_LINES).map(|place| (*place, &self.lines[*place]))
    }

    fn host_for(&self, line: &ImportLine) -> Option<usize> {
        let is_host = |known: &ImportLine| {
            let has_comments =
                |it: &ImportLine| it.written_names.as_ref().is_some_and(|it| it.contains('/'));
            let may_give_way = self.has_one_each && !has_comments(known) && !has_comments(line);
            known.can_absorb(line) && (may_give_way || known.absorbs_neatly(line))
        };
        Some(self.lines_from(&line.specifier).find(|(_, known)| is_host(known))?.0)
    }

    pub fn add(&mut self, line: ImportLine) {
        let Some(place) = self.host_for(&line) else {
            self.by_specifier.entry(line.specifier.clone()).or_default().push(self.lines.len());
            return self.lines.push(line);
        };
        let known = &mut self.lines[place];
        known.default = known.default.take().or(line.default);
        known.namespace = known.namespace.take().or(line.namespace);
        known.comments_above.extend(line.comments_above);
        known.comments_after.extend(line.comments_after);
        known.written_names = match (known.written_names.take(), line.written_names) {
            (written, None) if line.names.is_empty() => written,
            (None, written) if known.names.is_empty() => written,
            _ => None,
        };
        known.names.extend(line.names);
        known.order = known.order.min(line.order);
    }
}

impl Emitter<'_> {
    /// The local name of something that the new code needs from a builtin or a package.
    pub fn helper(&mut self, module: &str, name: &str) -> String {
        if let Some(value) = self.by_written_import(module, name) {
            return value;
        }
        let is_builtin = !module.starts_with('@');
        let wants_prefix = is_builtin && self.plan.survey.prefers_node_prefix(self.id);
        let prefix = if wants_prefix && self.try_use(Construct::NodePrefix) { "node:" } else { "" };
        let specifier = print::string(&format!("{prefix}{module}"), self.style.quote);
        if module == "path"
            && let Some(path) = self.path_module(&specifier)
        {
            return format!("{path}.{name}");
        }
        let helpers = self.block.helpers.iter().filter(|line| line.specifier == specifier);
        let same = self.block.lines_from(&specifier).map(|(_, line)| line).chain(helpers);
        if let Some((_, local)) = same.flat_map(|line| &line.names).find(|(it, _)| it == name) {
            return local.clone();
        }
        let local = if is_builtin { self.scope.fresh(&[name], &[]) } else { name.to_owned() };
        let line = ImportLine {
            specifier,
            names: vec![(name.to_owned(), local.clone())],
            order: (true, u32::MAX),
            ..ImportLine::default()
        };
        if self.block.host_for(&line).is_some() {
            self.block.add(line);
        } else {
            self.block.helpers.push(line);
        }
        local
    }

    /// The name of the whole of `path`, if the file has one or a linter wants it to.
    fn path_module(&mut self, specifier: &str) -> Option<String> {
        let known = self.block.lines_from(specifier).find_map(|(_, line)| line.default.clone());
        known.or_else(|| {
            self.house.rule("unicorn/import-style")?;
            let local = self.scope.fresh(&["path", "nodePath"], &[]);
            let (specifier, default) = (specifier.to_owned(), Some(local.clone()));
            self.block.helpers.push(ImportLine { specifier, default, ..ImportLine::default() });
            Some(local)
        })
    }

    /// Where a module may be imported only once, a second name for its default is a constant.
    fn alias_second_defaults(&mut self) {
        let mut first_names = FxHashMap::default();
        let (block, semicolon) = (&mut self.block, self.style.semicolon());
        let is_plain = |line: &ImportLine| {
            line.names.is_empty()
                && line.comments_above.is_empty()
                && line.comments_after.is_empty()
        };
        block.lines.retain(|line| {
            let Some(name) = &line.default else { return true };
            let first = first_names.entry(line.specifier.clone()).or_insert_with(|| name.clone());
            let is_alias = first != name && is_plain(line);
            block
                .prelude
                .splice(..0, is_alias.then(|| format!("const {name} = {first}{semicolon}")));
            !is_alias
        });
    }

    pub(super) fn place_imports(&mut self) {
        self.block.lines.sort_by_key(|line| line.order);
        if self.block.has_one_each {
            self.alias_second_defaults();
        }
        let (source, style) = (self.source, self.style);
        let ImportBlock {
            lines,
            helpers,
            mut aliases,
            dropped,
            mut prelude,
            statements: opening,
            ..
        } = std::mem::take(&mut self.block);
        if let Some(last) = aliases.last_mut().filter(|_| !prelude.is_empty()) {
            last.push_str(style.newline);
        }
        prelude.splice(..0, aliases);
        let mut at_home: FxHashMap<Range, Vec<String>> = FxHashMap::default();
        let mut others = Vec::new();
        for line in &lines {
            let is_first = line.home.map_or(others.is_empty() && opening.is_empty(), |home| {
                !at_home.contains_key(&home)
            });
            let gap = if line.starts_group && !is_first { style.newline } else { "" };
            line.home
                .map_or(&mut others, |home| at_home.entry(home).or_default())
                .push(format!("{gap}{}", line.text(style)));
        }
        let written_imports = self.facts.sites.iter().filter(|site| site.import().is_some());
        let mut written_imports: FxHashSet<_> = written_imports.map(|site| site.range).collect();
        for statement in self.plan.unneeded_statements(self.id).into_iter().chain(dropped) {
            written_imports.remove(&statement);
            if !opening.contains(&statement) {
                self.buffer.remove_statement(statement);
            }
        }
        let mut last_import = None;
        for &statement in &opening {
            match at_home.remove(&statement) {
                Some(texts) => self.replace_opening(statement, texts.join(style.newline)),
                None if written_imports.contains(&statement) => {}
                None => {
                    self.buffer.remove_statement(statement);
                    continue;
                }
            }
            last_import = Some(statement);
        }

        let mut helpers: Vec<_> = helpers.iter().map(|line| line.text(style)).collect();
        let rest = self.buffer.first_kept(&self.facts.statements[opening.len()..]);
        if let (Some(last), Some(rest), false) = (prelude.last_mut(), rest, style.semicolons) {
            last.extend(source.continues_statement(rest.start).then_some(';'));
        }
        let Some(last_import) = last_import else {
            helpers.append(&mut others);
            let groups: Vec<_> = [helpers, prelude]
                .iter()
                .filter(|group| !group.is_empty())
                .map(|group| group.join(style.newline) + &style.newline.repeat(2))
                .collect();
            return self.buffer.insert_first(self.top(), groups.concat());
        };
        self.buffer.insert_first(
            self.top(),
            helpers.iter().flat_map(|line| [line, style.newline]).collect(),
        );
        if !prelude.is_empty() {
            others.push(format!("{}{}", style.newline, prelude.join(style.newline)));
        }
        if others.is_empty() {
            return;
        }
        let end = source.trailing_end(last_import.end);
        let mut text: String = others.iter().flat_map(|line| [style.newline, line]).collect();
        let between = self
            .facts
            .statements
            .iter()
            .filter(|it| it.start > end && rest.is_some_and(|rest| it.start <= rest.start));
        let has_gap = between
            .into_iter()
            .any(|statement| source.follows_blank_line(source.attached_start(statement.start)));
        text.push_str(
            &style.newline.repeat(
                usize::from(rest.is_some() && !has_gap) + usize::from(!source.ends_line(end)),
            ),
        );
        self.buffer.overwrite(Range::new(end, source.skip_spaces(end)), text);
    }

    fn replace_opening(&mut self, statement: Range, mut text: String) {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        let rest_is_code = !self.source.ends_line(self.source.trailing_end(statement.end));
        let ends_in_comment = self
            .source
            .comments_in(statement)
            .last()
            .map(|comment| comment.of(self.source.text))
            .is_some_and(|comment| comment.starts_with("//") && last_line.ends_with(comment));
        if ends_in_comment && !self.source.ends_line(statement.end) {
            text.push_str(self.style.newline);
        } else if rest_is_code && !text.ends_with(';') {
            text.push(';');
        }
        self.buffer.overwrite(statement, text);
    }

    /// Before the first statement and its own comments, and after those that are the whole file's.
    fn top(&self) -> u32 {
        let source = self.source;
        let Some(first) = self.facts.statements.first() else { return source.end() };
        let attached =
            source.comments_in(Range::new(source.attached_start(first.start), first.start));
        let has_require = self.facts.sites.first().is_some_and(|site| {
            first.contains(site.range) && site.routine == regraft_js::facts::LOAD
        });
        let is_for_file = |comment: &Range| {
            let words = comment.of(source.text).to_ascii_lowercase();
            let marks = [
                "/*!",
                "copyright",
                "licen",
                "eslint",
                "@ts-check",
                "@ts-nocheck",
                "@flow",
                "hint",
                "global",
                "@jest-",
                "@file",
                "@module",
                "<reference",
            ];
            !words.contains("next-line")
                && (has_require || marks.iter().any(|mark| words.contains(mark)))
        };
        // A licence may take several line comments.
        let own = match attached.iter().rposition(is_for_file) {
            Some(last) => attached[last + 1..].iter().find(|it| {
                it.of(source.text).starts_with("/*") || it.of(source.text).contains("next-line")
            }),
            None => attached.first(),
        };
        let start = own.map_or(first.start, |comment| comment.start);
        if source.starts_line(start) { source.line_start(start) } else { start }
    }
}
