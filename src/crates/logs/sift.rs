//! Searches one block, with no knowledge of any other.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use grep_matcher::{LineMatchKind, Matcher};
use grep_regex::RegexMatcher;
use regex::bytes::Regex;
use regraft_base::secrets;
use rustc_hash::{FxHashMap, FxHasher};

use super::abridge::abridge;
use super::dating::{Clock, Dating};
use super::group::{Kind, Other, Place, Tally, template};
use super::query::{Period, Query};
use super::record::{self, FAILURE, Severity, Time, line_end, line_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    AllWords,
    AnyWord,
}

pub struct Sieve<'a> {
    query: &'a Query,
    demand: Demand,
    period: Option<Period>,
    /// Between them, they find every record that may be wanted, in lower case.
    leads: Vec<Regex>,
}

/// Reused from block to block.
#[derive(Default)]
pub struct Scratch {
    lower: Vec<u8>,
    leads: Vec<usize>,
    known: FxHashMap<(u64, Dating), usize>,
    found: Vec<Hits>,
}

/// Line numbers count from the block's start.
#[derive(Default)]
pub struct Sifted {
    pub hits: Vec<Hits>,
    pub examples: Vec<u8>,
    pub bytes: usize,
    pub lines: u64,
    /// Its last line has no end.
    pub is_open: bool,
    /// These two only where there is a period.
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
}

impl Sifted {
    pub fn memory(&self) -> usize {
        let others = self.hits.iter().map(|hits| hits.others.len()).sum::<usize>();
        self.examples.capacity()
            + self.hits.capacity() * size_of::<Hits>()
            + others * Other::MAX_BYTES
    }
}

/// The records of one template.
pub struct Hits {
    pub key: u64,
    pub kind: Kind,
    pub tally: Tally,
    pub example: Range<usize>,
    pub others: Vec<Other>,
    pub dating: Dating,
    last_start: usize,
}

impl<'a> Sieve<'a> {
    /// `sample` is some of the text, in lower case.
    pub fn new(query: &'a Query, demand: Demand, period: Option<Period>, sample: &[u8]) -> Self {
        let leads = match (query, demand) {
            (Query::Pattern(_), _) => Vec::new(),
            (Query::Words(words), Demand::AllWords) => words.rarest(sample).into_iter().collect(),
            (Query::Words(words), Demand::AnyWord) => {
                let failures = words.takes_any_failure().then(|| FAILURE.clone());
                words.any_specific().into_iter().chain(failures).collect()
            }
        };
        Self { query, demand, period, leads }
    }

    /// `written` is when the file was last changed.
    pub fn sift(&self, text: &[u8], file: u32, written: Time, scratch: &mut Scratch) -> Sifted {
        let Scratch { lower, leads, known, found } = scratch;
        lower.clear();
        lower.extend(text.iter().map(u8::to_ascii_lowercase));
        self.find_leads(text, lower, leads);
        known.clear();

        let mut sifted = Sifted {
            bytes: text.len(),
            is_open: !text.ends_with(b"\n") && !text.is_empty(),
            ..Sifted::default()
        };
        let mut clock = Clock::new(text, written);
        sifted.first_time = self.period.and_then(|_| clock.first_from(0));
        let (mut done, mut counted) = (0, 0);
        for &lead in leads.iter() {
            if lead < done {
                continue;
            }
            let range = record::around(text, lead, done);
            done = range.end;
            let Some((record, kind)) =
                self.judge_masked(&text[range.clone()], &lower[range.clone()])
            else {
                continue;
            };
            let record = &*record;
            let dating =
                self.period.map_or(Some(Dating::Within), |it| clock.date(range.clone(), it));
            let Some(dating) = dating else { continue };
            sifted.lines += count_lines(&text[counted..range.start]);
            counted = range.start;

            let place = Place { file, line: sifted.lines + 1, time: None };
            let key = key_of(kind, record);
            match known.entry((key, dating)) {
                Entry::Occupied(index) => {
                    let hits = &mut found[*index.get()];
                    (hits.tally.count, hits.tally.last, hits.last_start) =
                        (hits.tally.count + 1, place, range.start);
                    if hits.others.len() < Other::MAX {
                        hits.others.push(Other::new(place, record));
                    }
                }
                Entry::Vacant(index) => {
                    index.insert(found.len());
                    let first = Place { time: clock.of_line(range.start), ..place };
                    let start = sifted.examples.len();
                    abridge(record, self.query, &mut sifted.examples);
                    let example = start..sifted.examples.len();
                    let tally = Tally { count: 1, first, last: first };
                    found.push(Hits {
                        key,
                        kind,
                        tally,
                        example,
                        others: Vec::new(),
                        dating,
                        last_start: range.start,
                    });
                }
            }
        }
        for hits in found.iter_mut().filter(|hits| hits.tally.count > 1) {
            hits.tally.last.time = clock.of_line(hits.last_start);
        }
        sifted.hits.append(found);
        sifted.lines += count_lines(&text[counted..]);
        sifted.last_time = sifted.first_time.and_then(|_| clock.last_up_to(text.len()));
        sifted
    }

    /// At most one place in a line, in order.
    fn find_leads(&self, text: &[u8], lower: &[u8], leads: &mut Vec<usize>) {
        leads.clear();
        let mut add_all = |find: &dyn Fn(usize) -> Option<usize>| {
            let mut from = 0;
            while let Some(at) =
                find(from).map(|offset| from + offset).filter(|at| *at < text.len())
            {
                leads.push(at);
                from = line_end(text, at);
            }
        };
        if let Query::Pattern(pattern) = self.query {
            match &pattern.lead {
                Some(lead) => add_all(&|from| first_match(lead, &text[from..])),
                None => add_all(&|_| Some(0)),
            }
        }
        for lead in &self.leads {
            add_all(&|from| lead.find(&lower[from..]).map(|found| found.start()));
        }
        leads.sort();
    }

    /// A lead can lie inside a secret. So that it tells nothing, a record goes by its masked text
    /// alone, and one that is wanted has a lead whatever its secrets are.
    fn judge_masked<'t>(&self, record: &'t [u8], lower: &[u8]) -> Option<(Cow<'t, [u8]>, Kind)> {
        if let (Query::Words(words), Demand::AllWords) = (self.query, self.demand)
            && !words.may_have_all_once_masked(lower)
        {
            return None;
        }
        let masked = secrets::mask_log(record);
        let has_failure_mark = || FAILURE.is_match(lower);
        let kind = match &masked {
            Cow::Owned(masked) => {
                self.judge(masked, &masked.to_ascii_lowercase(), has_failure_mark)
            }
            Cow::Borrowed(_) => self.judge(record, lower, has_failure_mark),
        };
        Some((masked, kind?))
    }

    /// `None` for a record that is not wanted after all.
    fn judge(
        &self,
        record: &[u8],
        lower: &[u8],
        has_failure_mark: impl Fn() -> bool,
    ) -> Option<Kind> {
        // Past the last line's end, `^$` would find an empty one.
        let end = record.len() - usize::from(record.ends_with(b"\n"));
        let matched = self.query.matched(&record[..end], &lower[..end]);
        let kind = || Kind { severity: Severity::of(record, lower), matched };
        match (self.query, self.demand) {
            (Query::Pattern(_), _) => (matched.itself != 0).then(kind),
            (Query::Words(words), Demand::AllWords) => words.has_all(matched).then(kind),
            (Query::Words(words), Demand::AnyWord) if matched.either() & words.specific() != 0 => {
                Some(kind())
            }
            (Query::Words(words), Demand::AnyWord) => {
                let may_be_failure = words.takes_any_failure() && has_failure_mark();
                may_be_failure.then(kind).filter(|kind| kind.severity > Severity::Info)
            }
        }
    }
}

/// A place in the first line that matches.
fn first_match(pattern: &RegexMatcher, text: &[u8]) -> Option<usize> {
    let mut from = 0;
    while from < text.len() {
        match pattern.find_candidate_line(&text[from..]).ok()?? {
            LineMatchKind::Confirmed(at) => return Some(from + at),
            LineMatchKind::Candidate(at) => {
                let line = line_start(text, from + at)..line_end(text, from + at);
                if pattern.is_match(&text[line.clone()]) == Ok(true) {
                    return Some(from + at);
                }
                from = line.end;
            }
        }
    }
    None
}

fn key_of(kind: Kind, record: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    kind.hash(&mut hasher);
    template::tokens(record, |token| hasher.write_u32(token));
    hasher.finish()
}

pub fn count_lines(text: &[u8]) -> u64 {
    bytecount::count(text, b'\n') as u64
}
