//! A pattern or a rule, compiled for each grammar that can read it.

use std::collections::BTreeSet;

use ast_grep_config::RuleCore;
use ast_grep_core::matcher::{MatcherExt, PatternNode};
use ast_grep_core::{Matcher as _, NodeMatch, Pattern, PatternError};
use regraft_base::edit::{Range, RelPath};
use regraft_base::error::Result;

use super::Shape;
use super::dump::dump;
use super::literals::Literals;
use super::rule::Rule;
use super::tails::Tails;
use crate::grammar::{self, Doc, Grammar, Node, Tree, has_error, range};
use crate::search::SearchError;
use crate::syntax::require_shallow;

pub type Hit<'tree> = NodeMatch<'tree, Doc>;

pub struct Query {
    shape: Shape,
    rule: Option<Rule>,
    /// Never empty. A grammar is left out if the pattern is not in its language.
    matchers: Vec<Matcher>,
}

pub struct Matcher {
    pub grammar: Grammar,
    /// The patterns for the matched node itself, and not those under `inside` or `has`. Without a
    /// rule, there is exactly one.
    pub patterns: Vec<Pattern>,
    rule: Option<RuleCore>,
    tails: Option<Tails>,
    literals: Literals,
}

impl Query {
    pub fn compile(shape: &Shape) -> Result<Self> {
        let (Shape::Pattern(text) | Shape::Rule(text)) = shape;
        require_shallow(text).map_err(|error| SearchError::Pattern { reason: error.message })?;
        let (rule, compiled) = match shape {
            Shape::Pattern(text) => (None, Grammar::ALL.map(|it| Matcher::of_pattern(text, it))),
            Shape::Rule(yaml) => {
                let rule = Rule::read(yaml)?;
                let compiled = Grammar::ALL.map(|it| Matcher::of_rule(&rule, it));
                (Some(rule), compiled)
            }
        };
        let is_wanted = |grammar| rule.as_ref().is_none_or(|it| it.is_for(grammar));
        let wanted = Grammar::ALL.into_iter().zip(compiled).filter(|(it, _)| is_wanted(*it));
        let (mut matchers, mut first_failure) = (Vec::new(), None);
        for (_, compiled) in wanted {
            match compiled {
                Ok(matcher) => matchers.push(matcher),
                Err(obstacle) => first_failure = first_failure.or(Some(obstacle)),
            }
        }
        match first_failure {
            Some(obstacle) if matchers.is_empty() => Err(obstacle.into()),
            _ => Ok(Self { shape: shape.clone(), rule, matchers }),
        }
    }

    /// Whether a rule's `language`, `files` and `ignores` let this file in.
    pub fn covers(&self, path: &RelPath, grammar: Grammar) -> bool {
        self.rule.as_ref().is_none_or(|rule| rule.is_for(grammar) && rule.covers(path))
    }

    pub fn matcher(&self, grammar: Grammar) -> Option<&Matcher> {
        self.matchers.iter().find(|matcher| matcher.grammar == grammar)
    }

    pub fn could_match(&self, text: &str) -> bool {
        self.matchers.iter().any(|matcher| matcher.could_match(text))
    }

    pub fn fix(&self) -> Option<&str> {
        self.rule.as_ref()?.fix.as_deref()
    }

    /// The names of its captures: `A` for `$A`.
    pub fn captures(&self) -> BTreeSet<&str> {
        let names = self.matchers.iter().flat_map(|matcher| match &matcher.rule {
            Some(rule) => rule.defined_vars(),
            None => matcher.patterns[0].defined_vars(),
        });
        names.collect()
    }

    /// How the pattern was parsed, for when nothing matches it. Only then is one with a syntax
    /// error refused, since ast-grep makes sense of many, such as `switch ($A) { $$$ }`.
    pub fn explain(&self) -> Result<String> {
        let tree = |matcher: &Matcher| {
            let trees: Vec<_> =
                matcher.patterns.iter().map(|it| dump(it, matcher.grammar)).collect();
            if trees.is_empty() { "a rule with no pattern".to_owned() } else { trees.join("; ") }
        };
        let Shape::Pattern(text) = &self.shape else { return Ok(tree(&self.matchers[0])) };
        let is_valid = |matcher: &&Matcher| {
            matcher.grammar.parse(text).is_ok_and(|tree| !has_error(&tree.root()))
        };
        let first = &self.matchers[0];
        match self.matchers.iter().find(is_valid) {
            Some(matcher) => Ok(tree(matcher)),
            // An error that stands for `$$$` leaves no trace in the tree.
            None if text.contains("$$$") && !tree(first).contains("ERROR") => Ok(tree(first)),
            None => {
                let reason = format!("it has a syntax error, and was parsed as {}", tree(first));
                Err(SearchError::Pattern { reason }.into())
            }
        }
    }
}

impl Matcher {
    fn of_pattern(text: &str, grammar: Grammar) -> std::result::Result<Self, SearchError> {
        let pattern = Pattern::try_new(text, grammar).map_err(|error| {
            let reason = match error {
                PatternError::NoContent(_) => "it is empty".to_owned(),
                PatternError::MultipleNode(_) => {
                    "it is several statements, or has a syntax error".to_owned()
                }
                PatternError::RootMultiMetaVar(_) => "$$$ cannot stand alone".to_owned(),
                other => other.to_string(),
            };
            SearchError::Pattern { reason }
        })?;
        let (literals, tails) = (Literals::of(&pattern), Tails::of(&pattern));
        Ok(Self { grammar, literals, tails, patterns: vec![pattern], rule: None })
    }

    fn of_rule(rule: &Rule, grammar: Grammar) -> std::result::Result<Self, SearchError> {
        let core = Some(rule.compile(grammar)?);
        let (patterns, literals) = (rule.own_patterns(grammar), rule.literals(grammar));
        Ok(Self { grammar, patterns, rule: core, tails: None, literals })
    }

    pub fn is_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Whether a pattern has this text as a token, and not as a capture.
    pub fn has_token(&self, token: &str) -> bool {
        self.has(|it| matches!(it, PatternNode::Terminal { text, .. } if text == token))
    }

    pub(super) fn has(&self, is_wanted: impl Fn(&PatternNode) -> bool) -> bool {
        let mut open: Vec<_> = self.patterns.iter().map(|pattern| &pattern.node).collect();
        while let Some(node) = open.pop() {
            match node {
                _ if is_wanted(node) => return true,
                PatternNode::Internal { children, .. } => open.extend(children),
                _ => {}
            }
        }
        false
    }

    pub fn could_match(&self, text: &str) -> bool {
        self.literals.are_in(text)
    }

    /// In text order, each before those inside it.
    pub fn find_all<'tree>(&self, tree: &'tree Tree) -> Vec<Hit<'tree>> {
        match &self.rule {
            Some(rule) => tree.root().find_all(rule).collect(),
            None => self.find_around_literal(&self.patterns[0], tree),
        }
    }

    /// Where a pattern would match if the text had no comments. ast-grep passes over a comment
    /// before a token or a capture, but not before a larger node.
    pub fn places_without_comments(&self, text: &str, comments: &[Range]) -> Vec<u32> {
        if self.is_rule() || comments.is_empty() {
            return Vec::new();
        }
        let mut blanked = text.as_bytes().to_owned();
        for comment in comments {
            let bytes = &mut blanked[comment.start as usize..comment.end as usize];
            bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let Ok(tree) = self.grammar.parse(&String::from_utf8_lossy(&blanked)) else {
            return Vec::new();
        };
        self.find_all(&tree).iter().map(|hit| range(hit).start).collect()
    }

    fn match_pattern<'tree>(&self, pattern: &Pattern, node: Node<'tree>) -> Option<Hit<'tree>> {
        pattern.match_node(node.clone()).or_else(|| self.tails.as_ref()?.match_node(node))
    }

    /// Enters only the nodes that hold the pattern's rarest literal, since each match does.
    fn find_around_literal<'tree>(&self, pattern: &Pattern, tree: &'tree Tree) -> Vec<Hit<'tree>> {
        let (kinds, root) = (pattern.potential_kinds(), tree.root());
        let check = |node: Node<'tree>| {
            let is_of_kind = kinds.as_ref().is_none_or(|all| all.contains(node.kind_id().into()));
            is_of_kind.then(|| self.match_pattern(pattern, node))?
        };
        match self.literals.places_of_rarest(grammar::source(tree)) {
            Some(places) => {
                root.get_doc().around(places).map(|it| tree.adopt(it)).filter_map(check).collect()
            }
            None => root.dfs().filter_map(check).collect(),
        }
    }
}
