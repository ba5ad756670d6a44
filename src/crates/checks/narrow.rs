//! Finds the least that a patch has to give up for no check to be worse: first a form, then the
//! files that the failures name, and then whichever files a bisection leads to.

mod evidence;
#[cfg(test)]
mod tests;

use std::mem;
use std::ops::Range;
use std::time::{Duration, Instant};

use regraft_base::edit::{Narrowing, RelPath};
use regraft_base::error::Result;
use rustc_hash::FxHashSet;

use self::evidence::Evidence;
use crate::blame::Suspects;
use crate::prover::FAILURES_TO_BELIEVE;
use crate::reading::FailureKind;
use crate::{Candidate, Changes, Halt, Prover};

/// One cause among 500 files is found and confirmed within this many runs of a check.
const USUAL_RUNS: usize = 15;
/// A check that takes longer than this to search for gets only [`SLOW_SEARCH_RUNS`].
const SEARCH_SECONDS: f64 = 120.0;
const SLOW_SEARCH_RUNS: usize = 24;
/// What is kept of the time limit for the last run of all checks, as a multiple of their time.
const RESERVE: f64 = 1.5;

pub type Make<'a> = &'a dyn Fn(&Narrowing) -> Result<Candidate>;
type Step<T> = std::result::Result<T, Halt>;

pub struct Narrowed {
    /// No check is worse with it. It may be empty.
    pub candidate: Candidate,
    pub narrowing: Narrowing,
    /// Whether more might have been kept, had there been the time to find out.
    pub is_cut_short: bool,
}

#[derive(Clone, PartialEq)]
enum Concession {
    Form(String),
    File(RelPath),
    /// A file whose text stays, in a folder that may change its format.
    Text(RelPath),
}

/// The search for what makes one check worse.
struct Search<'a, 'b> {
    prover: &'a mut Prover<'b>,
    make: Make<'a>,
    index: usize,
    /// What earlier searches have given up.
    base: Narrowing,
    start: (Instant, usize),
    is_cut_short: bool,
    /// The patches with which the check was worse, in their order.
    failed: Vec<Candidate>,
}

impl Prover<'_> {
    /// `None` if a check is worse whatever is given up.
    pub fn narrow(&mut self, mut candidate: Candidate, make: Make<'_>) -> Step<Option<Narrowed>> {
        let (mut narrowing, mut is_cut_short) = (Narrowing::default(), false);
        while let Some(index) = self.first_worse(&candidate)? {
            let (base, start) = (narrowing.clone(), (Instant::now(), self.runs[index]));
            let failed = vec![candidate.clone()];
            let mut search =
                Search { prover: self, make, index, base, start, is_cut_short: false, failed };
            let Some(concessions) = search.run(&candidate)? else { return Ok(None) };
            let (explained, was_cut_short) =
                (search.explain(&concessions, &candidate)?, search.is_cut_short);
            // The search may have followed chance, and runs to spare can show that.
            let spare = USUAL_RUNS.saturating_sub(self.runs[index]);
            let so_far = self.tried(&candidate, index).map_or(0, |it| it.times);
            match self.doubt(&candidate, index, (so_far + spare).min(FAILURES_TO_BELIEVE)) {
                Ok(()) | Err(Halt::OutOfTime) => {}
                Err(halt) => return Err(halt),
            }
            if self.regression(&candidate, index).is_some() {
                (candidate, narrowing) = (make(&explained)?, explained);
                is_cut_short |= was_cut_short;
            }
        }
        Ok(Some(Narrowed { candidate, narrowing, is_cut_short }))
    }
}

impl Search<'_, '_> {
    fn run(&mut self, whole: &Candidate) -> Step<Option<Vec<Concession>>> {
        if whole.leeway.files.is_empty() {
            return Ok(None);
        }
        let forms = whole.leeway.forms.iter().filter(|it| !self.base.without.contains_key(*it));
        let forms: Vec<_> = forms.cloned().map(Concession::Form).collect();
        let plainest = self.candidate(&forms)?;
        let mut given_up = Vec::new();
        if plainest.id != whole.id {
            let mut used = Vec::new();
            for form in forms {
                if self.candidate(std::slice::from_ref(&form))?.id != whole.id {
                    used.push(form);
                }
            }
            if !used.is_empty() && self.suffices(&used)? {
                let forms = self.least(&[], used, 0)?;
                return self.unless_files_cost_less(forms, whole).map(Some);
            }
            let count = |it| {
                self.prover.regression(it, self.index).map_or(usize::MAX, |it| it.failures.len())
            };
            if count(&self.candidate(&used)?) < count(whole) {
                given_up = used;
            }
        }
        let Some(mut files) = self.files(&given_up)? else { return Ok(None) };
        if !given_up.is_empty() && !self.suffices(&files)? {
            files = self.least(&files.clone(), given_up, 0)?;
        }
        Ok(Some(files))
    }

    /// A file that has no other way to write a form stays CommonJS without it.
    fn unless_files_cost_less(
        &mut self,
        forms: Vec<Concession>,
        whole: &Candidate,
    ) -> Step<Vec<Concession>> {
        let converted = self.candidate(&forms)?.leeway.files.len();
        if converted + 1 < whole.leeway.files.len()
            && let Some(files) = self.files(&[])?
            && self.candidate(&files)?.leeway.files.len() > converted
        {
            return Ok(files);
        }
        Ok(forms)
    }

    /// The files to hold back, once `forms` are given up.
    fn files(&mut self, forms: &[Concession]) -> Step<Option<Vec<Concession>>> {
        let whole = self.candidate(forms)?;
        let (mut blamed, mut are_all_named, mut latest) = (Vec::new(), true, whole.clone());
        // A runner that stops at its first error names one file each time.
        while !self.has_to_stop() {
            let (named, are_problems) = self.blamed_by(&latest);
            if named.is_empty() {
                break;
            }
            are_all_named &= are_problems;
            blamed.extend(named.into_iter().map(Concession::File));
            let held = [forms, &blamed].concat();
            if self.suffices(&held)? {
                let least = if are_all_named { held } else { self.least(forms, blamed, 0)? };
                return self.closest_cause(forms, least[forms.len()..].to_vec(), &whole).map(Some);
            }
            latest = self.candidate(&held)?;
        }
        let too_few = blamed.len();
        let others = whole.leeway.files.iter().cloned().map(Concession::File);
        let suspects: Vec<_> =
            blamed.iter().cloned().chain(others.filter(|it| !blamed.contains(it))).collect();
        if suspects.is_empty() || !self.suffices(&[forms, &suspects].concat())? {
            return Ok(None);
        }
        let held = self.least(forms, suspects, too_few)?[forms.len()..].to_vec();
        self.closest_cause(forms, held, &whole).map(Some)
    }

    /// A file that is held may hold others with it, and one of those may be the cause. Or it holds
    /// its whole folder, for a reader that only needs its text.
    fn closest_cause(
        &mut self,
        forms: &[Concession],
        held: Vec<Concession>,
        whole: &Candidate,
    ) -> Step<Vec<Concession>> {
        let converted: FxHashSet<_> =
            self.candidate(&[forms, &held].concat())?.leeway.files.into_iter().collect();
        let lost = || whole.leeway.files.iter().filter(|file| !converted.contains(*file)).cloned();
        let others: Vec<_> = lost().map(Concession::File).filter(|it| !held.contains(it)).collect();
        if others.is_empty() || self.has_to_stop() {
            return Ok(held);
        }
        let gains = |this: &Self, instead: &[Concession]| -> Result<bool> {
            Ok(this.candidate(&[forms, instead].concat())?.leeway.files.len() > converted.len())
        };
        if gains(self, &others)? && self.suffices(&[forms, &others].concat())? {
            let held = self.least(forms, others, 0)?[forms.len()..].to_vec();
            return self.closest_cause(forms, held, whole);
        }
        let texts: Vec<_> = lost().map(Concession::Text).collect();
        if gains(self, &texts[..1])? && self.suffices(&[forms, &texts].concat())? {
            let cause = self.least(forms, texts, 0)?[forms.len()..].to_vec();
            if gains(self, &cause)? {
                return Ok(cause);
            }
        }
        Ok(held)
    }

    /// `given` and the fewest of `suspects` that suffice with it. It fails alone, and with the first
    /// `too_few` of them, and suffices with all.
    fn least(
        &mut self,
        given: &[Concession],
        mut suspects: Vec<Concession>,
        mut too_few: usize,
    ) -> Step<Vec<Concession>> {
        let mut needed = given.to_vec();
        loop {
            let last = self.last_needed(&needed, &suspects, mem::take(&mut too_few))?;
            suspects.truncate(last.end);
            needed.extend(suspects.drain(last));
            if suspects.is_empty() || self.suffices(&needed)? {
                return Ok(needed);
            }
        }
    }

    /// The last of the shortest run of `suspects` that suffices, found by bisection. If that is cut
    /// short, all of the shortest that is known.
    fn last_needed(
        &mut self,
        given: &[Concession],
        suspects: &[Concession],
        too_few: usize,
    ) -> Step<Range<usize>> {
        let (mut too_few, mut enough) = (too_few.min(suspects.len() - 1), suspects.len());
        while enough - too_few > 1 {
            if self.has_to_stop() {
                return Ok(0..enough);
            }
            let middle = too_few.midpoint(enough);
            match self.suffices(&[given, &suspects[..middle]].concat())? {
                true => enough = middle,
                false => too_few = middle,
            }
        }
        Ok(too_few..enough)
    }

    fn candidate(&self, concessions: &[Concession]) -> Result<Candidate> {
        (self.make)(&self.narrowing(concessions, |_| String::new()))
    }

    fn narrowing(
        &self,
        concessions: &[Concession],
        why: impl Fn(&Concession) -> String,
    ) -> Narrowing {
        let mut narrowing = self.base.clone();
        for concession in concessions {
            match concession {
                Concession::Form(form) => narrowing.without.insert(form.clone(), why(concession)),
                Concession::File(file) => narrowing.held.insert(file.clone(), why(concession)),
                Concession::Text(file) => {
                    narrowing.only_as_text.insert(file.clone());
                    narrowing.held.insert(file.clone(), why(concession))
                }
            };
        }
        narrowing
    }

    /// What there was no time to try does not.
    fn suffices(&mut self, concessions: &[Concession]) -> Step<bool> {
        let candidate = self.candidate(concessions)?;
        let allowed = self.prover.allows(&candidate, self.index).and_then(|is_allowed| {
            // Another failure than the one that is searched for may be chance.
            if !is_allowed && !self.fails_alike(&candidate) {
                self.prover.doubt(&candidate, self.index, 2)?;
            }
            Ok(self.prover.regression(&candidate, self.index).is_none())
        });
        match allowed {
            Ok(false) => {
                self.failed.push(Candidate { changes: Changes::NONE, ..candidate });
                Ok(false)
            }
            Err(Halt::OutOfTime) => {
                self.is_cut_short = true;
                Ok(false)
            }
            other => other,
        }
    }

    fn fails_alike(&self, candidate: &Candidate) -> bool {
        let failures =
            |it| self.prover.regression(it, self.index).map_or(&[][..], |it| &it.failures);
        let (first, now) = (failures(&self.failed[0]), failures(candidate));
        now.is_empty() || now.iter().any(|it| first.iter().any(|known| known.key == it.key))
    }

    fn has_to_stop(&mut self) -> bool {
        let Prover { baseline, deadline, runs, .. } = &*self.prover;
        let needed = (baseline.seconds() + baseline.runs[self.index].seconds) * RESERVE;
        let is_late =
            deadline.is_some_and(|it| Instant::now() + Duration::from_secs_f64(needed) > it);
        let (start, runs_before) = self.start;
        let is_long = start.elapsed().as_secs_f64() > SEARCH_SECONDS
            && runs[self.index] - runs_before >= SLOW_SEARCH_RUNS;
        self.is_cut_short |= is_late || is_long;
        self.is_cut_short
    }

    fn suspects<'a>(&'a self, candidate: &'a Candidate) -> Suspects<'a> {
        let folder = &self.prover.baseline.checks[self.index].folder;
        Suspects::new(&candidate.leeway.files, self.prover.runner.repository(), folder)
    }

    /// Also whether a linter or a compiler has named them all, so that each is at fault.
    fn blamed_by(&self, candidate: &Candidate) -> (Vec<RelPath>, bool) {
        let Some(regression) = self.prover.regression(candidate, self.index) else {
            return (Vec::new(), false);
        };
        let suspects = self.suspects(candidate);
        let named = regression.failures.iter().filter_map(|it| suspects.named_by(it));
        let unmeasured = regression.unmeasured.iter().filter(|_| regression.failures.is_empty());
        let (mut seen, unmeasured) =
            (FxHashSet::default(), unmeasured.filter_map(|it| suspects.named(it)).flatten());
        let files = named.chain(unmeasured).filter(|it| seen.insert(*it)).cloned().collect();
        (files, regression.failures.iter().all(|it| it.kind == FailureKind::Problem))
    }

    fn explain(&self, concessions: &[Concession], whole: &Candidate) -> Result<Narrowing> {
        let evidence = Evidence::of(self.prover, self.index, &self.failed, |it| self.suspects(it));
        let files = concessions.iter().filter(|it| !matches!(it, Concession::Form(_))).count();
        let lost = whole
            .leeway
            .files
            .len()
            .saturating_sub(self.candidate(concessions)?.leeway.files.len());
        Ok(self.narrowing(concessions, |concession| {
            let (Concession::File(file) | Concession::Text(file)) = concession else {
                return evidence.latest(|it| it.id == whole.id);
            };
            if let Some(failure) = evidence.naming(file) {
                return format!("With it converted, {failure}");
            }
            let lead = match () {
                () if self.is_cut_short => {
                    "The search for the cause was cut short. With it and others"
                }
                () if lost > files => "With it and the files that it holds",
                () => "With it",
            };
            format!("{lead} converted, {}", evidence.latest(|it| it.leeway.files.contains(file)))
        }))
    }
}
