//! Decides what a match's replacement takes the place of, and what it needs around it there.

use std::borrow::Cow;
use std::sync::Arc;

use ast_grep_core::Doc as _;
use regraft_base::edit::Range;
use regraft_js::grammar::{Node, has_error, range};
use regraft_js::search::{Hit, Matcher};
use regraft_js::syntax::Source;
use regraft_js::syntax::names::is_identifier_name;

use super::alignment::{Alignment, Part, items, span};
use super::deletion;
use super::hazards::Hazard;
use super::kinds::{
    code_in, code_range, holds_statements, is_expression, is_lone_body, is_markup, is_statement,
    is_text, is_type, takes_semicolon,
};
use super::precedence::Slot;
use super::setting::{Respelling, respell};
use super::template::{Form, Replacement, Role, Template};
use super::token::Token;
use super::usage::{chain_holder, is_guarded, is_optional_chain};

/// Why a match stays as it is.
pub enum Left {
    /// It has this code, which the pattern lacks: `async` for `function $F() {}`.
    Unmentioned(String),
    /// The replacement is empty or a statement, and the match is in `x = f()`.
    ValueUsed,
    /// It would be a match without its comments: `f(/* why */ g())` for `f(g())`.
    Commented,
    /// It only looks like a match: `a?.f()` for `a.f()`.
    NearMiss,
    /// Deleting it would move a later argument or item up.
    WouldShift,
    Hazard(Hazard),
    Unparsed,
    NotUtf8,
    Secret,
}

/// One match that is to be replaced.
pub struct Site<'a> {
    pub hit: Hit<'a>,
    pub template: Arc<Template>,
    pub parts: Vec<Part<'a>>,
    /// What the pattern stands for.
    pub core: Range,
    /// What is replaced.
    pub range: Range,
    pub slot: Slot,
    /// In `if (a) f(); else g();`, the call of `f` becomes several statements, or an `if` that
    /// would take the `else`.
    pub needs_braces: bool,
    pub needs_semicolon: bool,
    pub is_deletion: bool,
    /// Nothing follows it on its line.
    pub ends_line: bool,
    /// Where a semicolon must go, to keep the neighbours of deleted code apart.
    pub guard: Option<u32>,
    /// Deletions put it right after a statement with no semicolon.
    pub follows_open: bool,
}

impl<'a> Site<'a> {
    pub fn plan(
        hit: &Hit<'a>,
        matcher: &Matcher,
        replacement: &Replacement,
        source: Source<'_>,
    ) -> Result<Self, Left> {
        if has_error(hit) || hit.parent().is_some_and(|parent| parent.is_error()) {
            return Err(Left::Unparsed);
        }
        let Alignment { parts, unmentioned, rest } =
            Alignment::of(hit, &matcher.patterns, matcher.is_rule());
        let statement = statement_of(hit);
        let template = replacement.template(matcher.grammar, role(hit, statement.is_some()));
        if let Some(code) = unmentioned {
            return Err(Left::Unmentioned(code.text().into_owned()));
        }
        if let Some(code) = &rest
            && !can_go_on(template, hit)
        {
            return Err(Left::Unmentioned(code.text().into_owned()));
        }

        let whole = code_range(hit);
        let core = Range::new(whole.start, parts.last().map_or(whole.end, |last| last.range.end));
        let mut site = Self {
            hit: hit.clone(),
            template: template.clone(),
            parts,
            core,
            range: core,
            slot: if is_statement(hit) { Slot::STATEMENT } else { Slot::of(hit) },
            needs_braces: false,
            needs_semicolon: false,
            is_deletion: false,
            ends_line: source.ends_line(core.end),
            guard: None,
            follows_open: false,
        };
        let is_empty = template.tokens.iter().all(|token| site.is_empty_capture(token));
        match statement {
            _ if rest.is_some() => {}
            Some(statement) if is_empty && is_lone_body(&statement) => {
                (site.range, site.needs_braces) = (source.own_part(code_range(&statement)), true);
            }
            _ if is_empty => {
                let extent = deletion::extent(statement.as_ref().unwrap_or(hit), source);
                (site.range, site.is_deletion) = (extent.ok_or(Left::ValueUsed)?, true);
                site.ends_line =
                    source.starts_line(site.range.start) && source.ends_line(site.range.end);
            }
            Some(statement) => site.replace_statement(&statement, source),
            None if is_expression(hit) && site.has_statements() => return Err(Left::ValueUsed),
            None => {}
        }
        Ok(site)
    }

    fn has_statements(&self) -> bool {
        match self.template.form {
            Form::Capture => self.nodes(&self.template.tokens[0]).iter().any(is_statement),
            Form::Statements { .. } => true,
            _ => false,
        }
    }

    /// The source's semicolon stays, unless the replacement has its own or takes none.
    fn replace_statement(&mut self, statement: &Node<'_>, source: Source<'_>) {
        let whole = source.own_part(code_range(statement));
        let last_nodes = self.template.tokens.last().map(|it| self.nodes(it)).unwrap_or_default();
        let is_closed = matches!(self.template.form, Form::Statements { is_closed: true, .. })
            || last_nodes.last().is_some_and(is_statement);
        self.needs_braces =
            is_lone_body(statement) && self.is_unfit_as_body(statement, &last_nodes);

        let has_semicolon = whole.of(source.text).ends_with(';');
        let is_captured = |part: &Part<'_>| part.capture.is_some() && part.range.end == whole.end;
        let takes_all = is_closed || self.needs_braces || self.template.final_comment.is_some();
        if has_semicolon && !takes_all && !self.parts.last().is_some_and(is_captured) {
            self.range.end = source.previous_token_end(whole.end - 1).max(self.range.start);
            self.core.end = self.core.end.min(self.range.end);
            self.parts.retain(|part| part.range.end <= self.range.end);
            self.ends_line = false;
            return;
        }
        (self.range.end, self.ends_line) = (whole.end, source.ends_line(whole.end));
        let is_wanted = has_semicolon
            || is_required_after(whole.end, source)
            || (!takes_semicolon(statement) && has_semicolons(statement, source));
        self.needs_semicolon = is_wanted && !is_closed;
        let before = Range::new(source.previous_token_end(whole.start), whole.start);
        if self.needs_braces && source.comments_in(before).is_empty() {
            self.range.start = before.start;
        }
    }

    /// Whether the replacement, with no braces around it, cannot be all that an `if` runs.
    fn is_unfit_as_body(&self, statement: &Node<'_>, last_nodes: &[Node<'_>]) -> bool {
        let (is_several, kind) = match (&self.template.form, last_nodes) {
            (Form::Capture, [others @ .., last]) => (!others.is_empty(), last.kind()),
            (Form::Statements { is_several, .. }, _) => (*is_several, (&self.template.kind).into()),
            _ => return false,
        };
        let could_take_else =
            kind == "if_statement" && statement.next_all().any(|it| it.kind() == "else_clause");
        let is_declaration = kind.ends_with("_declaration") && kind != "variable_declaration";
        is_several || could_take_else || is_declaration
    }

    /// The source of a capture. It is empty for another token, and for a capture that took nothing.
    pub fn nodes(&self, token: &Token) -> Vec<Node<'a>> {
        let Some(name) = token.capture.and(Some(&token.text)) else { return Vec::new() };
        let env = self.hit.get_env();
        let aligned = self.parts.iter().find(|part| part.capture.as_ref() == Some(name));
        match (aligned, env.get_match(name)) {
            (Some(part), _) => part.nodes.clone(),
            (None, Some(node)) => vec![node.clone()],
            (None, None) => items(&env.get_multiple_matches(name)).to_vec(),
        }
    }

    pub fn captured(&self, token: &Token) -> Option<Range> {
        span(&self.nodes(token))
    }

    /// What a capture has to become in its place in the replacement.
    pub fn respelling(&self, token: &Token) -> Respelling<'a> {
        let nodes = self.nodes(token);
        let Some(whole) = span(&nodes) else { return Respelling::AsItIs };
        let setting = match self.template.form {
            // It takes the place of the match, which has its own way to get braces.
            Form::Capture if !is_expression(&self.hit) || is_markup(&self.hit) => {
                return Respelling::AsItIs;
            }
            _ => token.setting,
        };
        let text = whole.of(self.hit.get_doc().get_source());
        let is_key =
            token.parent_kind == "member_expression" && nodes[0].kind() == "string_fragment";
        if is_key && !text.split('.').all(is_identifier_name) {
            return Respelling::Impossible;
        }
        respell(&nodes, text, setting)
    }

    /// Whether a `?.` in the replacement would also skip what follows the match: `f(a?.b).c`.
    pub fn extends_a_chain(&self) -> bool {
        let starts_with_chain = || {
            let first = &self.template.tokens[0];
            let leads = self.template.form == Form::Capture
                || first.usage.chain_holder.as_deref() == Some("");
            leads && matches!(&self.nodes(first)[..], [only] if is_optional_chain(only))
        };
        chain_holder(&self.hit, |_| true).is_some()
            && !is_guarded(&self.hit)
            && !is_optional_chain(&self.hit)
            && !self.template.tokens.is_empty()
            && (self.template.is_optional_chain || starts_with_chain())
    }

    /// The text that a rule's `transform` made for a token.
    pub fn transformed(&self, token: &Token) -> Option<Cow<'_, str>> {
        let bytes = token.capture.and(self.hit.get_env().get_transformed(&token.text))?;
        Some(String::from_utf8_lossy(bytes))
    }

    pub fn is_empty_capture(&self, token: &Token) -> bool {
        token.capture.is_some()
            && self.captured(token).is_none()
            && self.transformed(token).is_none()
    }

    /// The statement that the match starts, if the one before it has no semicolon to end it.
    pub fn after_open_statement(&self) -> Option<Range> {
        let outer =
            self.hit.ancestors().take_while(|it| it.range().start == self.hit.range().start);
        let statement = std::iter::once(self.hit.get_node().clone())
            .chain(outer)
            .find(|it| it.parent().is_some_and(|parent| holds_statements(&parent.kind())))?;
        let previous = statement.prev_all().find(|it| it.is_named() && !it.is_extra())?;
        let is_open = takes_semicolon(&previous) && !previous.text().ends_with(';');
        (is_open || self.follows_open).then(|| range(&statement))
    }
}

/// Splits sites, which are in text order, into each outermost one and those inside it.
pub fn outermost<'s, 'a>(
    mut sites: &'s [Site<'a>],
) -> impl Iterator<Item = (&'s Site<'a>, &'s [Site<'a>])> {
    std::iter::from_fn(move || {
        let (site, later) = sites.split_first()?;
        let inner;
        (inner, sites) = later.split_at(later.partition_point(|it| it.core.start < site.core.end));
        Some((site, inner))
    })
}

pub fn sites_in<'s, 'a>(sites: &'s [Site<'a>], whole: Range) -> &'s [Site<'a>] {
    let is_before = |it: &Site<'_>| {
        it.core.start < whole.start || (it.core.start == whole.start && it.core.end > whole.end)
    };
    let later = &sites[sites.partition_point(is_before)..];
    &later[..later.partition_point(|it| it.core.start < whole.end)]
}

/// Whether a statement that ends here would run into the next without a semicolon.
fn is_required_after(end: u32, source: Source<'_>) -> bool {
    let next = source.next_token(end);
    // There a component's code ends.
    if ["</script", "---"].iter().any(|it| source.slice(next, source.end()).starts_with(it)) {
        return false;
    }
    let shares_line = next < source.end() && source.line_breaks(end, next) == 0;
    (shares_line && !source.slice(next, source.end()).starts_with(['}', ';']))
        || source.continues_statement(end)
}

/// Whether the file ends statements with semicolons. Those in `for (;;)` say nothing of that.
fn has_semicolons(statement: &Node<'_>, source: Source<'_>) -> bool {
    statement.dfs().any(|it| {
        it.parent().is_some_and(|parent| holds_statements(&parent.kind()))
            && it.text().ends_with(';')
    }) || source.text.lines().any(|line| line.ends_with(';'))
}

/// The node if it is a statement, or the statement `f();` for the call `f()`.
pub fn statement_of<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    if is_statement(node) {
        return Some(node.clone());
    }
    let is_only = |it: &Node<'_>| code_in(it).all(|child| child.node_id() == node.node_id());
    node.parent().filter(|parent| parent.kind() == "expression_statement" && is_only(parent))
}

fn role(node: &Node<'_>, is_statement: bool) -> Role {
    if is_statement {
        Role::Statement
    } else if is_type(node) {
        Role::Type
    } else if is_expression(node) {
        Role::Expression
    } else if is_text(&node.kind()) {
        Role::Text
    } else {
        Role::Part
    }
}

/// Whether the part of a match that follows the pattern, such as an `else` or a second variable,
/// means the same after the replacement.
fn can_go_on(template: &Template, node: &Node<'_>) -> bool {
    let family = |kind: &str| kind.replace("lexical_declaration", "variable_declaration");
    family(&template.kind) == family(&node.kind())
        && !matches!(template.form, Form::Statements { is_several: true, .. })
        && (node.kind() == "if_statement" || !template.tokens.last().is_some_and(|it| it.is(";")))
}
