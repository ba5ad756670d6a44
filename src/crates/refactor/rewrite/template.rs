//! The replacement, read as the kind of code that it replaces.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use regraft_base::error::Result;
use regraft_js::grammar::{self, Grammar, Node, Tree, has_error, is_comment};
use regraft_js::search::{Matcher, SearchError};
use regraft_js::syntax::require_shallow;

use super::kinds::{code_in, takes_semicolon};
use super::placeholders::misspelt;
use super::precedence::Level;
use super::token::{Token, name, variables};
use super::usage::{Usage, is_optional_chain};
use crate::rewrite::RewriteError;

/// What a match is, which says how to read the replacement: `{ a }` can be an object or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Statement,
    Expression,
    Type,
    /// Such as a property, a method or an attribute.
    Part,
    /// A comment, or the inside of a string.
    Text,
}

/// What is put before and after the replacement, so that it parses.
type Frame = (&'static str, &'static str);

const PROGRAM: Frame = ("", "");
const EXPRESSION: Frame = ("(", "\n)");

impl Role {
    const COUNT: usize = 5;

    /// In order of preference.
    fn frames(self) -> &'static [Frame] {
        match self {
            Self::Statement => &[PROGRAM, EXPRESSION],
            Self::Expression => &[EXPRESSION, ("f(", "\n)"), PROGRAM],
            Self::Type => &[("type T = ", "")],
            Self::Part => &[("({", "\n})"), ("class C {", "\n}"), ("<a ", "\n/>"), PROGRAM],
            Self::Text => &[],
        }
    }
}

/// What the replacement is, as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Empty,
    /// One capture, and nothing else.
    Capture,
    /// An expression or a type.
    Value(Level),
    Statements {
        is_several: bool,
        /// It needs no semicolon after it: `f();` or `if (a) {}`.
        is_closed: bool,
    },
    Other,
}

#[derive(Debug)]
pub struct Template {
    pub tokens: Vec<Token>,
    pub form: Form,
    /// The kind of its one node, or of its last statement.
    pub kind: String,
    pub is_optional_chain: bool,
    /// As in `function f() $BODY`, where a capture stands for what the grammar wants spelt out.
    pub has_errors: bool,
    /// A `// comment` at its end is kept apart, since it would swallow the rest of the line.
    pub final_comment: Option<String>,
}

pub struct Replacement {
    text: String,
    captured: BTreeSet<String>,
    templates: [[OnceLock<Arc<Template>>; Role::COUNT]; Grammar::ALL.len()],
}

impl Replacement {
    pub fn new(text: &str, captured: &BTreeSet<&str>) -> Result<Self> {
        require_shallow(text).map_err(|error| SearchError::Pattern {
            reason: format!("in its replacement, {}", error.message),
        })?;
        let unknown = variables(text).map(|at| &text[at]).find(|it| !captured.contains(name(it)));
        let replacement = Self {
            text: text.replace("\r\n", "\n"),
            captured: captured.iter().map(ToString::to_string).collect(),
            templates: Default::default(),
        };
        replacement.refuse(unknown).map(|()| replacement)
    }

    /// Refuses a misspelt capture. That takes a parsed template, since `'$a'` is just a string.
    pub fn check_names(&self, template: &Template, matcher: &Matcher) -> Result<()> {
        self.refuse(misspelt(&template.tokens, &self.captured, |it| matcher.has_token(it)))
    }

    fn refuse(&self, unknown: Option<&str>) -> Result<()> {
        let Some(name) = unknown else { return Ok(()) };
        let known = self.captured.iter().map(|name| format!("${name}")).collect();
        Err(RewriteError::UnknownCapture { name: name.to_owned(), known }.into())
    }

    pub fn template(&self, grammar: Grammar, role: Role) -> &Arc<Template> {
        self.templates[grammar as usize][role as usize]
            .get_or_init(|| Template::read(&self.text, grammar, role).into())
    }
}

impl Template {
    fn of_text(given: &str) -> Self {
        let form = if given.is_empty() { Form::Empty } else { Form::Other };
        Self {
            tokens: Token::of_text(given),
            form,
            kind: String::new(),
            is_optional_chain: false,
            has_errors: false,
            final_comment: None,
        }
    }

    fn read(given: &str, grammar: Grammar, role: Role) -> Self {
        let text = match role {
            Role::Text => return Self::of_text(given),
            // The match has no semicolon to be replaced.
            Role::Expression => given.trim().trim_end_matches(';'),
            _ => given.trim(),
        };
        // A capture can stand where the grammar wants a string, so errors are to be expected.
        let parse = |(before, after): &Frame| {
            Some((grammar.parse(&[before, text, after].concat()).ok()?, before.len()))
        };
        let trees = role.frames().iter().filter_map(parse);
        let Some((tree, start)) = trees.min_by_key(|(tree, _)| faults(tree)) else {
            return Self::of_text(given);
        };
        let is_own =
            |it: &Node<'_>| start <= it.range().start && it.range().end <= start + text.len();

        let root = tree.root();
        let mut leaves: Vec<_> =
            root.dfs().filter(|it| it.is_leaf() && is_own(it) && !it.range().is_empty()).collect();
        let final_comment = leaves.pop_if(|last| is_comment(last) && last.text().starts_with("//"));
        let (mut tokens, mut end) = (Vec::new(), start);
        for leaf in &leaves {
            let gap = &grammar::source(&tree)[end..leaf.range().start];
            tokens.extend(Token::of_leaf(leaf, gap, Usage::of(leaf, is_own)));
            end = leaf.range().end;
        }

        let is_outermost = |it: &Node<'_>| {
            it.parent().is_some_and(|parent| !is_own(&parent) || parent.parent().is_none())
        };
        let code = root.dfs().filter(|it| it.is_named() && !is_comment(it) && is_own(it));
        let outermost: Vec<_> = code.filter(is_outermost).collect();
        let last = outermost.last().map(without_statement);
        let form = match (&tokens[..], &outermost[..], &last) {
            ([], ..) => Form::Empty,
            ([Token { capture: Some(_), .. }], ..) => Form::Capture,
            _ if role == Role::Part && start > 0 => Form::Other,
            (_, [only], Some(top)) if start > 0 || top.node_id() != only.node_id() => {
                Form::Value(if top.is_error() { Level::Assignment } else { Level::of(top) })
            }
            (_, [others @ .., last], _) if start == 0 => Form::Statements {
                is_several: !others.is_empty() && !has_error(&root),
                is_closed: last.text().ends_with(';')
                    || !(takes_semicolon(last) || last.is_error()),
            },
            _ => Form::Other,
        };
        let is_optional_chain = last.as_ref().is_some_and(is_optional_chain);
        let kind = last.map(|top| top.kind().into_owned()).unwrap_or_default();
        Self {
            tokens,
            form,
            kind,
            is_optional_chain,
            has_errors: has_error(&root),
            final_comment: final_comment.map(|it| it.text().into_owned()),
        }
    }

    /// How many steps of indentation one of its own lines has, so that a file's unit can be used.
    pub fn levels(&self, indentation: &str) -> usize {
        let all = self.tokens.iter().filter_map(|token| token.gap.rsplit_once('\n'));
        let unit = all.map(|(_, it)| it.len()).filter(|width| *width > 0).min();
        unit.map_or(0, |unit| indentation.len().div_ceil(unit))
    }
}

/// Whether tokens were skipped, and whether any were made up.
fn faults(tree: &Tree) -> (bool, bool) {
    (tree.root().dfs().any(|node| node.is_error()), has_error(&tree.root()))
}

/// An expression with no semicolon after it is not taken for a statement.
fn without_statement<'a>(node: &Node<'a>) -> Node<'a> {
    let is_bare =
        node.kind() == "expression_statement" && node.children().all(|it| it.kind() != ";");
    match code_in(node).next() {
        Some(expression) if is_bare => expression,
        _ => node.clone(),
    }
}
