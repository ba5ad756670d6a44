//! The text that a file must have for a pattern to match in it. Looking for that is hundreds of
//! times faster than parsing.
//!
//! ```text
//! console.log($$$A)      needs `console` and `log`
//! ```

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use memchr::memmem;
use regraft_base::secrets::BLANK;

#[derive(Debug)]
pub enum Literals {
    One(String),
    All(Vec<Literals>),
    Any(Vec<Literals>),
}

impl Literals {
    pub const NONE: Self = Self::All(Vec::new());

    /// For a pattern of the default strictness.
    pub fn of(pattern: &Pattern) -> Self {
        let mut texts = Vec::new();
        collect(&pattern.node, &mut texts);
        // The text is tried before its secrets are blanked, and must pass if it would after.
        texts.retain(|text| !text.contains(BLANK));
        // The longest is the likeliest to be absent.
        texts.sort_unstable_by_key(|text| (std::cmp::Reverse(text.len()), *text));
        texts.dedup();
        Self::All(texts.into_iter().map(|text| Self::One(text.to_owned())).collect())
    }

    pub fn are_in(&self, text: &str) -> bool {
        match self {
            Self::One(literal) => memmem::find(text.as_bytes(), literal.as_bytes()).is_some(),
            Self::All(parts) => parts.iter().all(|part| part.are_in(text)),
            Self::Any(parts) => parts.iter().any(|part| part.are_in(text)),
        }
    }

    /// Every offset of the required literal that `text` has least often, if any is required.
    pub fn places_of_rarest(&self, text: &str) -> Option<Vec<usize>> {
        match self {
            Self::One(literal) => {
                let finder = memmem::Finder::new(literal);
                // Unlike `find_iter`, this has those that overlap.
                let from = |start: usize| Some(start + finder.find(&text.as_bytes()[start..])?);
                Some(std::iter::successors(from(0), |last| from(last + 1)).collect())
            }
            Self::All(parts) => {
                parts.iter().filter_map(|part| part.places_of_rarest(text)).min_by_key(Vec::len)
            }
            Self::Any(_) => None,
        }
    }
}

pub fn is_ellipsis(node: &PatternNode) -> bool {
    let PatternNode::MetaVar { meta_var } = node else { return false };
    matches!(meta_var, MetaVariable::Multiple | MetaVariable::MultiCapture(_))
}

fn collect<'a>(node: &'a PatternNode, texts: &mut Vec<&'a str>) {
    match node {
        PatternNode::MetaVar { .. } => {}
        // Keywords and operators are compared by kind. One character may have been made up by the
        // parser, and a kind with a space in it has other spellings.
        PatternNode::Terminal { text, is_named, .. } => {
            let is_exact = *is_named || (text.len() > 1 && !text.contains(char::is_whitespace));
            texts.extend((is_exact && !text.is_empty()).then_some(text.as_str()));
        }
        PatternNode::Internal { children, .. } => {
            // ast-grep does not look for the keywords and punctuation right after `$$$`.
            let mut follows_ellipsis = false;
            for child in children {
                follows_ellipsis = is_ellipsis(child) || (follows_ellipsis && child.is_trivial());
                if !follows_ellipsis {
                    collect(child, texts);
                }
            }
        }
    }
}
