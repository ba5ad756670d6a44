//! Orders groups by relevance, severity and rarity.

use super::Group;
use crate::query::{Query, Role, Words};
use crate::record::Severity;

/// What one word is worth that only one group has. The other weights are on this scale.
const WORD: f64 = 4.0;
const PAIR_OF_WORDS: f64 = 1.0;
const RARITY: f64 = 3.0;
const RELATED_SHARE: f64 = 0.6;

/// The best first. Of equals the earlier comes first, since later errors often follow from it.
pub fn rank(groups: &mut Vec<Group>, query: &Query) {
    let words = match query {
        Query::Words(words) => Some(words),
        Query::Pattern(_) => None,
    };
    let weights = words.map(|words| weights(words, groups)).unwrap_or_default();
    let asks_for_failures = words.is_some_and(|words| words.asks_for_failures);
    let score = |group: &Group| {
        let relevance = words.map_or(0.0, |words| relevance(group, words, &weights));
        let rarity = RARITY / (1.0 + (group.tally.count as f64).log10());
        rarity
            + match (group.kind.severity, asks_for_failures) {
                (Severity::Info, false) => relevance,
                (Severity::Warning, false) => relevance + 0.7,
                (Severity::Error, false) => relevance + 2.0,
                (Severity::Fatal, false) => relevance + 2.5,
                (Severity::Info, true) => relevance * 0.5,
                (Severity::Warning, true) => relevance * 0.75 + 1.5,
                (Severity::Error, true) => relevance + 4.0,
                (Severity::Fatal, true) => relevance + 5.0,
            }
    };
    let mut scored: Vec<_> = groups.drain(..).map(|group| (score(&group), group)).collect();
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    groups.extend(scored.into_iter().map(|(_, group)| group));
}

/// A word tells less the more groups and records have it.
fn weights(words: &Words, groups: &[Group]) -> Vec<f64> {
    let weight = |(index, role): (usize, Role)| {
        let having = || groups.iter().filter(|group| group.kind.matched.either() >> index & 1 == 1);
        let (spread, records) =
            (having().count().max(1), having().map(|it| it.tally.count).sum::<u64>().max(1));
        let share = match role {
            Role::Specific => 1.0,
            Role::Subject => 0.25,
            Role::Failure => 0.1,
        };
        share * WORD / (1.0 + 0.25 * (spread as f64).ln() + 0.05 * (records as f64).ln())
    };
    words.terms.iter().map(|term| term.role).enumerate().map(weight).collect()
}

fn relevance(group: &Group, words: &Words, weights: &[f64]) -> f64 {
    let sum = |bits: u32| -> f64 {
        weights
            .iter()
            .enumerate()
            .filter(|(index, _)| bits >> index & 1 == 1)
            .map(|(_, weight)| weight)
            .sum()
    };
    let (matched, lower) = (group.kind.matched, group.example.to_lowercase());
    let pairs = words.pairs.iter().filter(|pair| lower.contains(*pair)).count();
    sum(matched.itself) + RELATED_SHARE * sum(matched.in_effect) + PAIR_OF_WORDS * pairs as f64
}
