//! Counts records under their templates, in bounded memory.
//!
//! As in Drain, templates of one length that are alike become one, with a wildcard where they
//! differ. Here that waits until a place has had several values, so that two errors which differ in
//! a word stay two.

use std::cmp::Reverse;
use std::mem;

use rustc_hash::FxHashMap;

use super::template::{self, MASKED, is_outcome};
use super::{Group, Kind, Other, Tally};

/// At this many, the half that matters least is dropped.
const MAX_GROUPS: usize = 4096;
/// A template is compared with this many of the latest.
const COMPARED: usize = 48;
const MIN_VALUES: usize = 6;
const MAX_DIFFERING_PERCENT: usize = 40;
/// No word's hash is even.
const WILDCARD: u32 = MASKED + 2;

#[derive(Default)]
pub struct Table {
    buckets: FxHashMap<(Kind, usize), Bucket>,
    /// Each template that stands for itself, by its key.
    plain: FxHashMap<u64, Row>,
    size: usize,
    ungrouped: u64,
}

#[derive(Default)]
struct Bucket {
    general: Vec<Row>,
    /// The latest keys in `plain`.
    recent: Vec<u64>,
}

struct Row {
    tokens: Vec<u32>,
    group: Group,
}

impl Table {
    /// In the order of the files.
    pub fn add(&mut self, key: u64, kind: Kind, tally: Tally, example: &[u8], others: Vec<Other>) {
        if let Some(row) = self.plain.get_mut(&key) {
            return row.group.add(tally, example, others);
        }
        let mut tokens = Vec::new();
        template::tokens(example, |token| tokens.push(token));
        let bucket = self.buckets.entry((kind, tokens.len())).or_default();
        if let Some(row) = bucket.general.iter_mut().find(|row| covers(&row.tokens, &tokens)) {
            return row.group.add(tally, example, others);
        }

        let pattern = generalise(&tokens, bucket.recent.iter().map(|key| &*self.plain[key].tokens));
        let mut group =
            Group { kind, tally, example: String::from_utf8_lossy(example).into_owned(), others };
        self.size += 1;
        match pattern {
            Some(pattern) => {
                let covered: Vec<_> = bucket
                    .recent
                    .extract_if(.., |key| covers(&pattern, &self.plain[key].tokens))
                    .collect();
                for mut other in
                    covered.iter().filter_map(|key| self.plain.remove(key)).map(|row| row.group)
                {
                    if other.tally.first < group.tally.first {
                        mem::swap(&mut other, &mut group);
                    }
                    group.add(other.tally, other.example.as_bytes(), other.others);
                }
                self.size -= covered.len();
                bucket.general.push(Row { tokens: pattern, group });
            }
            None => {
                bucket.recent.drain(..bucket.recent.len().saturating_sub(COMPARED));
                bucket.recent.push(key);
                self.plain.insert(key, Row { tokens, group });
            }
        }
        if self.size >= MAX_GROUPS {
            self.make_room();
        }
    }

    /// The groups in the order of their first records, and how many records are in none.
    pub fn finish(self) -> (Vec<Group>, u64) {
        let general = self.buckets.into_values().flat_map(|bucket| bucket.general);
        let mut groups: Vec<_> =
            self.plain.into_values().chain(general).map(|row| row.group).collect();
        groups.sort_by_key(|group| group.tally.first);
        (groups, self.ungrouped)
    }

    fn make_room(&mut self) {
        let worth = |Row { group, .. }: &Row| {
            (
                group.kind.matched.itself.count_ones() + 2 * group.kind.severity as u32,
                Reverse(group.tally.first),
            )
        };
        let rows =
            self.plain.values().chain(self.buckets.values().flat_map(|bucket| &bucket.general));
        let mut worths: Vec<_> = rows.map(worth).collect();
        let least = *worths.select_nth_unstable(MAX_GROUPS / 2).1;
        let mut keeps = |row: &Row| {
            let is_dropped = worth(row) < least;
            self.ungrouped += if is_dropped { row.group.tally.count } else { 0 };
            self.size -= usize::from(is_dropped);
            !is_dropped
        };
        self.plain.retain(|_, row| keeps(row));
        self.buckets.retain(|_, bucket| {
            bucket.general.retain(&mut keeps);
            bucket.recent.retain(|key| self.plain.contains_key(key));
            !(bucket.general.is_empty() && bucket.recent.is_empty())
        });
    }
}

fn covers(pattern: &[u32], tokens: &[u32]) -> bool {
    pattern
        .iter()
        .zip(tokens)
        .all(|(wanted, token)| wanted == token || (*wanted == WILDCARD && !is_outcome(*token)))
}

/// `tokens`, with a wildcard wherever the templates like it have had many values.
fn generalise<'a>(tokens: &[u32], others: impl Iterator<Item = &'a [u32]>) -> Option<Vec<u32>> {
    let most_differing = tokens.len() * MAX_DIFFERING_PERCENT / 100;
    let is_alike = |other: &&[u32]| {
        other.iter().zip(tokens).filter(|(one, two)| one != two).nth(most_differing).is_none()
    };
    let alike = Some(others.filter(is_alike).collect::<Vec<_>>())
        .filter(|alike| alike.len() >= MIN_VALUES)?;
    let varies = |place: usize| {
        let mut values: Vec<_> = alike.iter().map(|other| other[place]).collect();
        values.sort_unstable();
        values.dedup();
        values.len() >= MIN_VALUES
    };
    let pattern: Vec<_> = (0..tokens.len())
        .map(
            |place| {
                if !is_outcome(tokens[place]) && varies(place) { WILDCARD } else { tokens[place] }
            },
        )
        .collect();
    let wildcards = pattern.iter().filter(|token| **token == WILDCARD).count();
    (1..=most_differing).contains(&wildcards).then_some(pattern)
}
