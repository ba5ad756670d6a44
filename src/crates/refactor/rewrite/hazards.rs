//! Finds the captures that would mean something else in their place in the replacement.
//!
//! ```text
//! twice(i++)         twice($A) -> $A + $A          `i++` would run twice
//! first(a?.b)        first($A) -> $A[0]            `?.` would also skip `[0]`
//! later(x)           later($A) -> x => f($A)       `x` would be the parameter
//! f(...list)         f($A) -> $A + 1               a spread is no value
//! f(a, b)            f($$$A) -> return $$$A        two items are not one value
//! ```

use regraft_js::grammar::{Node, range};

use super::bindings;
use super::jumps::{Jump, Owners};
use super::kinds::{is_function, is_list};
use super::setting::Respelling;
use super::site::Site;
use super::template::Form;
use super::token::Token;
use super::usage::{chain_holder, is_guarded, is_optional_chain, items_after};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    OptionalChain,
    Repeated,
    Shadowed,
    Spread,
    NotOneItem,
    Jump,
    Unspellable,
}

pub struct Hazard {
    pub kind: Kind,
    /// The match is left. Otherwise it is rewritten, for a person to judge.
    pub is_certain: bool,
    pub code: String,
}

impl Hazard {
    fn new(kind: Kind, is_certain: bool, node: &Node<'_>) -> Self {
        Self { kind, is_certain, code: node.text().into_owned() }
    }
}

/// The first of each kind, or a certain one alone.
pub fn of(site: &Site<'_>) -> Vec<Hazard> {
    let mut tokens = site.template.tokens.iter().filter(|it| site.transformed(it).is_none());
    if let Some(token) = tokens.find(|it| matches!(site.respelling(it), Respelling::Impossible)) {
        return vec![Hazard::new(Kind::Unspellable, true, &site.nodes(token)[0])];
    }
    let mut found: Vec<Hazard> = Vec::new();
    for token in site.template.tokens.iter().filter(|it| is_code(site, it)) {
        let nodes = site.nodes(token);
        let checks = [spread, not_one_item, optional_chain, repeated, shadowed, jump];
        for hazard in checks.iter().filter_map(|check| check(site, token, &nodes)) {
            if hazard.is_certain {
                return vec![hazard];
            }
            if found.iter().all(|it| it.kind != hazard.kind) {
                found.push(hazard);
            }
        }
    }
    found
}

fn is_code(site: &Site<'_>, token: &Token) -> bool {
    token.capture.is_some() && !token.is_in_text && site.transformed(token).is_none()
}

fn is_in_match(site: &Site<'_>, node: &Node<'_>) -> bool {
    range(&site.hit).contains(range(node))
}

fn spread(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    let node = nodes.iter().find(|it| it.kind() == "spread_element")?;
    let is_single = site.hit.get_env().get_match(&token.text).is_some();
    let is_alone = site.template.form == Form::Capture;
    let (from, around) = (node.parent()?, site.hit.parent()?);
    let to = if is_alone { around.kind() } else { token.parent_kind.as_str().into() };
    let takes_values = |kind: &str| matches!(kind, "arguments" | "array");
    let fits = to == from.kind() || (takes_values(&to) && takes_values(&from.kind()));
    if is_alone && is_single && site.hit.kind() != "spread_element" || (!fits && to != "ERROR") {
        return Some(Hazard::new(Kind::Spread, true, node));
    }
    // `f($A, $B)` takes `...list` for one argument. With the captures swapped, it may be several.
    let is_moved = !is_alone && takes_values(&to) && token.usage.items_after != items_after(node);
    (is_single && is_moved).then(|| Hazard::new(Kind::Spread, false, node))
}

fn not_one_item(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    let is_misfit = match nodes {
        [] => token.parent_kind == "spread_element",
        [_] => false,
        [first, ..] => {
            token.usage.needs_one_value && first.parent().is_some_and(|it| is_list(&it.kind()))
        }
    };
    is_misfit.then(|| Hazard::new(Kind::NotOneItem, true, &site.hit))
}

fn optional_chain(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    let [node] = nodes else { return None };
    if !is_optional_chain(node) {
        return None;
    }
    let before = chain_holder(node, |it| is_in_match(site, it));
    let is_certain = match (&before, &token.usage.chain_holder) {
        (None, None) => return None,
        (Some(_), _) if is_guarded(node) => return None,
        (None, Some(_)) => false,
        // `a?.b + 1` and `a?.b > 1` make different things of `undefined`.
        (Some(old), Some(new)) if old == new && old.ends_with("ary_expression") => false,
        (Some(old), Some(new)) if old == new => return None,
        (Some(_), _) => true,
    };
    Some(Hazard::new(Kind::OptionalChain, is_certain, node))
}

fn repeated(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    let is_use = |it: &&Token| it.text == token.text && is_code(site, it);
    let uses: Vec<_> = site.template.tokens.iter().filter(is_use).collect();
    let before = site.parts.iter().filter(|it| it.capture.as_ref() == Some(&token.text)).count();
    if uses.len() <= before.max(1) {
        return None;
    }
    let (mut open, mut call) = (nodes.to_vec(), None);
    while let Some(node) = open.pop() {
        match &*node.kind() {
            "assignment_expression"
            | "augmented_assignment_expression"
            | "delete"
            | "update_expression"
            | "yield_expression" => {
                // In `c ? $A : -$A`, only one of the two runs.
                let is_certain = uses.iter().any(|it| !it.usage.is_in_branch);
                return Some(Hazard::new(Kind::Repeated, is_certain, &node));
            }
            "await_expression" | "call_expression" | "new_expression" => {
                call.get_or_insert_with(|| Hazard::new(Kind::Repeated, false, &node));
            }
            _ if is_function(&node) => continue,
            _ => {}
        }
        open.extend(node.children());
    }
    call
}

fn jump(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    if site.template.has_errors && site.template.tokens.iter().any(|it| it.text == "function") {
        return None;
    }
    let before = Owners::around(nodes.first()?, |it| is_in_match(site, it));
    let outer = Owners::around(&site.hit, |_| true);
    let is_captured = |node: &Node<'_>| nodes.iter().any(|it| range(it).contains(range(node)));
    let goes_astray = |node: &Node<'_>| {
        Jump::of(node).is_some_and(|jump| {
            !Owners::around(node, is_captured).take(jump)
                && !before.keep(jump, &token.usage.owners, &outer)
        })
    };
    let stray = nodes.iter().flat_map(|it| it.dfs()).find(goes_astray)?;
    Some(Hazard::new(Kind::Jump, true, &stray))
}

fn shadowed(site: &Site<'_>, token: &Token, nodes: &[Node<'_>]) -> Option<Hazard> {
    let check = |node: Node<'_>| {
        let name = node.text();
        let is_implicit = matches!(&*name, "this" | "arguments");
        let is_bound = token.usage.bound.iter().any(|it| *it == name);
        if !is_bound && !is_implicit {
            return None;
        }
        let old = bindings::around(&node).into_iter().find(|(it, _)| *it == name).map(|it| it.1);
        let comes_along = |by: &Node<'_>| nodes.iter().any(|it| range(it).contains(range(by)));
        let was_bound = old.as_ref().is_some_and(|by| is_in_match(site, by));
        // The replacement may well give its function the same `this`.
        (is_bound != was_bound && !old.as_ref().is_some_and(comes_along))
            .then(|| Hazard::new(Kind::Shadowed, !is_implicit, &node))
    };
    let is_variable = |it: &Node<'_>| {
        let kind = it.kind();
        kind == "identifier" || kind == "this" || kind.starts_with("shorthand_property")
    };
    let variables = nodes.iter().flat_map(|it| it.dfs()).filter(is_variable);
    variables.filter_map(check).min_by_key(|it| !it.is_certain)
}
