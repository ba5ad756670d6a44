//! Takes the versions that cannot run the result out of a workflow.
//!
//! ```yaml
//! node: [16, 18, 20.5, 22]            # [20.19, 22]
//! node: [14, 16]                      # [20], as no job is left without a version
//! - { node: 16, os: windows-latest }  # moves to 20, as nothing else tests Windows
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::{Range, RelPath, TextEditBuilder};
use regraft_base::workspace::Workspace;
use regraft_js::config::Config;
use regraft_js::project::Version;
use regraft_js::syntax::Source;
use regraft_js::tools::runtimes::Release;
use regraft_js::tools::workflows::{
    Condition, Leg, List, Sequence, Versions, differs_only_in_node_versions,
};

use super::{Limit, engines};
use crate::esm::target::{Feature, NodeVersion};

pub struct Workflow {
    config: Config,
    versions: Versions,
}

/// What the jobs have to run on from now on.
#[derive(Clone, Copy)]
pub struct Demand {
    pub needs: Feature,
    /// No major version below this one is of use, whatever it has.
    pub floor: u32,
    /// For a job that would be left without a version.
    pub target: NodeVersion,
}

type Splice = (Range, String);

impl Workflow {
    pub fn read(workspace: &Workspace, path: &RelPath) -> Option<Self> {
        let config = Config::read(workspace, path).ok()?;
        Some(Self { versions: Versions::of(&config), config })
    }

    pub fn path(&self) -> &RelPath {
        &self.config.path
    }

    /// Whether the broker would let the edit through, whichever feature the result comes to need.
    pub fn is_editable(&self) -> bool {
        Feature::ALL
            .into_iter()
            .all(|needs| self.edits(Demand { needs, floor: 0, target: needs.oldest() }).is_some())
    }

    /// Its oldest version, for a workflow that has to stay as it is.
    pub fn limit(&self) -> Option<Limit> {
        let versions = self.versions.legs().filter_map(|leg| {
            Some((NodeVersion::from(leg.version.release?), leg.version.range.start))
        });
        let (version, offset) = versions.min_by_key(|(it, _)| it.newest_feature())?;
        let why = format!("tests Node {version} in a way that cannot be edited");
        Some(Limit { version, file: self.path().clone(), offset, why })
    }

    /// `None` if they would change more than the versions.
    pub fn edits(&self, demand: Demand) -> Option<BTreeSet<Splice>> {
        let text = &*self.config.text;
        let mut splices = BTreeSet::new();
        let mut gone: BTreeMap<&Sequence, BTreeSet<usize>> = BTreeMap::new();
        let outdated: Vec<_> =
            self.versions.lists.iter().flat_map(|it| demand.outdated(it)).collect();
        for &(leg, successor) in &outdated {
            match successor {
                Some(version) => {
                    let places = leg.labels.iter().chain([&leg.version]);
                    splices.extend(places.map(|it| (it.range, it.spelling(text, version))));
                }
                None => leg.items.iter().for_each(|item| {
                    gone.entry(&item.sequence).or_default().insert(item.index);
                }),
            }
        }
        for condition in &self.versions.conditions {
            if condition.version.release.is_some_and(|it| !demand.is_met_by(it)) {
                let heir = self.heir(condition, &outdated);
                splices.extend(heir.map(|heir| (condition.version.range, heir)));
            }
        }
        for (sequence, indexes) in gone {
            let ranges = deletions(Source { text, comments: &[] }, sequence, &indexes);
            splices.extend(ranges.into_iter().map(|range| (range, String::new())));
        }
        for &range in &self.versions.ranges {
            let new = engines::narrowed(range.of(text).trim_matches(['"', '\'']), demand.needs);
            let quote = if range.of(text).starts_with('"') { '"' } else { '\'' };
            splices.extend(new.map(|new| (range, format!("{quote}{new}{quote}"))));
        }
        let mut edit = TextEditBuilder::default();
        splices.iter().for_each(|(range, new)| edit.replace(*range, new));
        let edit = edit.finish().ok()?;
        (edit.is_empty() || differs_only_in_node_versions(self.path(), text, &edit.apply(text)))
            .then_some(splices)
    }

    /// The oldest version that the job is left with takes over a check.
    fn heir(&self, condition: &Condition, outdated: &[(&Leg, Option<Version>)]) -> Option<String> {
        let (text, versions) = (&*self.config.text, &self.versions);
        let left = |leg: &Leg| match outdated.iter().find(|(old, _)| old.version == leg.version) {
            Some((_, successor)) => successor.map(|it| (it.0, leg.version.spelling(text, it))),
            None => Some((leg.version.release?.major, leg.version.range.of(text).to_owned())),
        };
        let axis = versions.lists.iter().find(|list| {
            !list.may_end_empty
                && list.legs.iter().all(|it| condition.job.contains(it.version.range))
        })?;
        let (_, heir) = axis.legs.iter().filter_map(left).min()?;
        let is_quoted = text[..condition.version.range.start as usize].ends_with('\'');
        (is_quoted || heir.parse::<f32>().is_ok()).then_some(heir)
    }
}

impl Demand {
    fn is_met_by(self, release: Release) -> bool {
        release.major >= self.floor && NodeVersion::from(release).has(self.needs)
    }

    /// The legs that cannot stay as they are, each with the version that it moves to, or none if it goes.
    fn outdated(self, list: &List) -> Vec<(&Leg, Option<Version>)> {
        let (mut old, fit): (Vec<_>, Vec<_>) = list
            .legs
            .iter()
            .partition(|leg| leg.version.release.is_some_and(|it| !self.is_met_by(it)));
        let mut left: Vec<_> =
            fit.iter().map(|leg| (leg.version.release.map(|it| it.major), &*leg.purpose)).collect();
        // If one has to move, the newest is the least likely to carry a workaround.
        old.sort_by_key(|leg| std::cmp::Reverse(leg.version.release));
        let later = |leg: &Leg| self.later_release(leg.version.release?.major);
        let mut order: Vec<_> = old.into_iter().map(|leg| (leg, later(leg))).collect();
        order.sort_by_key(|(_, later)| later.is_none());
        for (leg, successor) in &mut order {
            let covers = |purpose: &str| purpose == leg.purpose || leg.purpose.is_empty();
            let is_spare = match successor {
                _ if leg.items.is_empty() => false,
                Some((major, _)) => {
                    !list.may_end_empty && left.contains(&(Some(*major), &leg.purpose))
                }
                None if list.may_end_empty && leg.purpose.is_empty() => true,
                None => left.iter().any(|(_, purpose)| covers(purpose)),
            };
            *successor = (!is_spare).then(|| successor.unwrap_or_else(|| self.replacement(leg)));
            left.extend(successor.map(|(major, _)| (Some(major), &*leg.purpose)));
        }
        order
    }

    /// The target, unless that would be a step back, as from 21 to 20.
    fn replacement(self, leg: &Leg) -> Version {
        let next = leg.version.release.and_then(|it| self.later_release(it.major + 1));
        next.unwrap_or_default().max(self.target.first_release())
    }

    /// The first release of that major version that will do.
    fn later_release(self, major: u32) -> Option<Version> {
        Some((major, self.needs.first_minor_of(major).filter(|_| major >= self.floor)?))
    }
}

fn deletions(source: Source<'_>, sequence: &Sequence, gone: &BTreeSet<usize>) -> Vec<Range> {
    let Sequence { key, range, items } = sequence;
    let last_kept = (0..items.len()).rfind(|index| !gone.contains(index));
    let whole_lines = |start, end| Range::new(source.line_start(start), source.next_line(end));
    if last_kept.is_none() && source.starts_line(*key) {
        return vec![whole_lines(*key, range.end)];
    }
    let is_block = range.of(source.text).starts_with('-');
    let deletion = |&index: &usize| {
        let Range { start, end } = items[index];
        if is_block {
            let dash = source.slice(0, start).rfind('-').unwrap_or_default() as u32;
            return with_blank_lines(source, whole_lines(dash, end), Some(index) < last_kept);
        }
        match last_kept {
            Some(last) if index > last => Range::new(items[index - 1].end, end),
            _ => Range::new(start, items.get(index + 1).map_or(end, |next| next.start)),
        }
    };
    gone.iter().map(deletion).collect()
}

/// An item before the last that stays takes the blank lines below it, and any other those above.
fn with_blank_lines(source: Source<'_>, lines: Range, takes_below: bool) -> Range {
    if takes_below {
        let next = source.end() - source.slice(lines.end, source.end()).trim_start().len() as u32;
        Range::new(lines.start, source.line_start(next))
    } else {
        let previous = source.slice(0, lines.start).trim_end().len() as u32;
        Range::new(source.next_line(previous), lines.end)
    }
}
