//! Searches the files' blocks in parallel, and adds up what is found in their order. So the answer
//! is the same whatever the thread count, and memory does not grow with the input.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, iter, mem};

use rayon::prelude::*;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::threads::lock;

use super::dating::Dating;
use super::group::{Group, Other, Table};
use super::input::{Block, Blocks, LogFile, Logs, Skipped};
use super::query::{Period, Query};
use super::record::Time;
use super::sift::{Demand, Hits, Scratch, Sieve, Sifted};
use crate::{LogsError, Unreadable};

/// One batch is searched while the next is read and the last is added up.
const BATCH_BLOCKS: usize = 28;
/// A batch ends early when its results take this much.
const BATCH_MEMORY: usize = 2 << 20;
/// With more of them, records that wait for the time of a later line are taken to be in the period.
const MAX_WAITING_BYTES: usize = 4 << 20;
const SAMPLE_PIECES: usize = 32;
const SAMPLE_PIECE_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Found {
    pub groups: Vec<Group>,
    /// Records of groups for which there was no room.
    pub ungrouped: u64,
    pub lines: u64,
    /// Records that are kept although no time tells whether they lie in the period.
    pub undated: u64,
    /// Only where there is a period.
    pub last_time: Option<Time>,
    pub failed: Vec<Skipped>,
    /// No record has all the words, so these have some.
    pub is_partial: bool,
}

impl Found {
    pub fn records(&self) -> u64 {
        self.groups.iter().map(|group| group.tally.count).sum::<u64>() + self.ungrouped
    }
}

pub fn scan(
    logs: &Logs,
    query: &Query,
    period: Option<Period>,
    progress: &Progress,
) -> Result<Found> {
    let pass = |demand, sample: &[u8]| {
        pass(logs, &Sieve::new(query, demand, period, sample), period, progress)
    };
    let words = match query {
        Query::Words(words) if !words.is_question => words,
        _ => return pass(Demand::AnyWord, &[]),
    };
    // Records with all the words are quickly found by the rarest.
    if logs.can_be_read_again() {
        let found = pass(Demand::AllWords, &sample(logs).unwrap_or_default())?;
        if !found.groups.is_empty() || !words.can_match_in_part() {
            return Ok(found);
        }
    }
    let mut found = pass(Demand::AnyWord, &[])?;
    let has_all = |group: &Group| words.has_all(group.kind.matched);
    found.is_partial = !found.groups.iter().any(has_all);
    found.groups.retain(|group| found.is_partial || has_all(group));
    Ok(found)
}

fn sample(logs: &Logs) -> Option<Vec<u8>> {
    let largest = logs.files.iter().max_by_key(|file| file.size)?;
    Some(
        Blocks::open(largest).ok()?.sample(SAMPLE_PIECES, SAMPLE_PIECE_BYTES)?.to_ascii_lowercase(),
    )
}

/// Each with the index of its file.
type Batch<T> = VecDeque<(u32, std::result::Result<T, Unreadable>)>;

fn pass(
    logs: &Logs,
    sieve: &Sieve<'_>,
    period: Option<Period>,
    progress: &Progress,
) -> Result<Found> {
    progress.begin(
        "searching, in MB",
        (logs.files.iter().flat_map(|file| file.size).sum::<u64>() >> 20) as usize,
    );
    let mut blocks =
        (0..).zip(&logs.files).flat_map(|(index, file)| blocks_of(file).map(move |it| (index, it)));

    let spare = Mutex::new(Vec::<(Vec<u8>, Scratch)>::new());
    let sift = |file: u32, block: Block| -> io::Result<Sifted> {
        let (mut buffer, mut scratch) = lock(&spare).pop().unwrap_or_default();
        let sifted = sieve.sift(
            block.text(&mut buffer)?,
            file,
            logs.files[file as usize].modified,
            &mut scratch,
        );
        lock(&spare).push((buffer, scratch));
        Ok(sifted)
    };

    let mut sum = Sum {
        logs,
        period,
        table: Table::default(),
        found: Found::default(),
        file: 0,
        line: 0,
        is_line_open: false,
        time: None,
        waiting: Vec::new(),
        waiting_bytes: 0,
        bytes_read: 0,
    };
    let (mut waiting, mut sifted) =
        (Batch::from_iter(blocks.by_ref().take(BATCH_BLOCKS)), Batch::new());
    while !waiting.is_empty() {
        let (last, wanted) =
            (mem::take(&mut sifted), (2 * BATCH_BLOCKS - waiting.len()).min(BATCH_BLOCKS));
        let read: Batch<Block>;
        (read, sifted) = rayon::join(
            || {
                sum.add(last, progress);
                blocks.by_ref().take(wanted).collect()
            },
            || sift_some(&mut waiting, sift),
        );
        waiting.extend(read);
    }
    sum.add(sifted, progress);
    sum.finish()
}

/// Takes blocks from the front.
fn sift_some(
    waiting: &mut Batch<Block>,
    sift: impl Fn(u32, Block) -> io::Result<Sifted> + Sync,
) -> Batch<Sifted> {
    let memory = AtomicUsize::new(0);
    let next = || (memory.load(Relaxed) < BATCH_MEMORY).then(|| waiting.pop_front())?;
    let search = |(index, (file, block)): (usize, (u32, std::result::Result<_, _>))| {
        let sifted = block.and_then(|block| sift(file, block).map_err(Unreadable::BreaksOff));
        memory.fetch_add(sifted.as_ref().map_or(0, Sifted::memory), Relaxed);
        (index, (file, sifted))
    };
    let in_order: BTreeMap<_, _> =
        iter::from_fn(next).enumerate().par_bridge().map(search).collect();
    in_order.into_values().collect()
}

fn blocks_of(
    file: &LogFile,
) -> impl Iterator<Item = std::result::Result<Block, Unreadable>> + Send {
    let (blocks, failure) = match Blocks::open(file) {
        Ok(blocks) => (Some(blocks), None),
        Err(reason) => (None, Some(Err(reason))),
    };
    blocks.into_iter().flatten().map(|block| block.map_err(Unreadable::BreaksOff)).chain(failure)
}

struct Sum<'a> {
    logs: &'a Logs,
    period: Option<Period>,
    table: Table,
    found: Found,
    /// Where the next block starts, and the last time before it.
    file: u32,
    line: u64,
    is_line_open: bool,
    time: Option<Time>,
    /// Records after the last time, with their examples. They are too old if the next time is.
    waiting: Vec<(Hits, Vec<u8>)>,
    waiting_bytes: usize,
    bytes_read: usize,
}

impl Sum<'_> {
    fn add(&mut self, batch: Batch<Sifted>, progress: &Progress) {
        for (file, sifted) in batch {
            if file != self.file {
                self.end_file();
                (self.file, self.line, self.is_line_open, self.time) = (file, 0, false, None);
            }
            match sifted {
                Ok(sifted) => self.add_block(sifted, progress),
                Err(reason) => {
                    let label = self.logs.files[file as usize].label.clone();
                    self.found.failed.push(Skipped { label, reason });
                }
            }
        }
    }

    fn add_block(&mut self, sifted: Sifted, progress: &Progress) {
        if sifted.first_time.is_some() || self.waiting_bytes > MAX_WAITING_BYTES {
            self.settle_waiting(sifted.first_time);
        }
        for mut hits in sifted.hits {
            hits.tally.first.line += self.line;
            hits.tally.last.line += self.line;
            hits.others.iter_mut().for_each(|other| other.place.line += self.line);
            let example = &sifted.examples[hits.example.clone()];
            let (Dating::Doubtful { lacks_above, lacks_below }, Some(period)) =
                (hits.dating, self.period)
            else {
                self.keep(hits, example);
                continue;
            };
            match self.time.filter(|_| lacks_above) {
                Some(above) if period.ends_before(above) => {}
                Some(above) if period.contains(above) => self.keep(hits, example),
                _ if lacks_below => {
                    self.waiting_bytes +=
                        size_of::<Hits>() + example.len() + hits.others.len() * Other::MAX_BYTES;
                    self.waiting.push((hits, example.to_vec()));
                }
                _ => self.keep_in_doubt(hits, example),
            }
        }
        self.line += sifted.lines;
        self.time = sifted.last_time.or(self.time);
        self.found.last_time = self.found.last_time.max(self.time);
        // A line counts from its start.
        let was_open = mem::replace(&mut self.is_line_open, sifted.is_open);
        self.found.lines =
            self.found.lines + sifted.lines + u64::from(sifted.is_open) - u64::from(was_open);
        self.bytes_read += sifted.bytes;
        progress.reach(self.bytes_read >> 20);
    }

    fn keep(&mut self, hits: Hits, example: &[u8]) {
        self.table.add(hits.key, hits.kind, hits.tally, example, hits.others);
    }

    fn keep_in_doubt(&mut self, hits: Hits, example: &[u8]) {
        self.found.undated += hits.tally.count;
        self.keep(hits, example);
    }

    /// `below` is a time by which they had all been written.
    fn settle_waiting(&mut self, below: Option<Time>) {
        let are_too_old =
            self.period.zip(below).is_some_and(|(period, it)| period.starts_after(it));
        self.waiting_bytes = 0;
        for (hits, example) in mem::take(&mut self.waiting).into_iter().filter(|_| !are_too_old) {
            self.keep_in_doubt(hits, &example);
        }
    }

    fn end_file(&mut self) {
        self.settle_waiting(Some(self.logs.files[self.file as usize].modified));
    }

    fn finish(mut self) -> Result<Found> {
        self.end_file();
        if self.bytes_read == 0 && self.found.failed.len() == self.logs.files.len() {
            let Skipped { label, reason } = self.found.failed.remove(0);
            return Err(LogsError::Unreadable { path: label, reason }.into());
        }
        (self.found.groups, self.found.ungrouped) = self.table.finish();
        Ok(self.found)
    }
}
