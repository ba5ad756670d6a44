//! Sorts the changed lines of a patch into groups of one shape, and those that have to be read.
//!
//! It goes by the bytes that would be committed, and takes nothing from the sender.

mod excerpt;

use std::cmp::Reverse;
use std::fmt;

use regraft_base::edit::RelPath;
use regraft_base::wording::count;
use regraft_base::workspace::protected_kind;
use regraft_js::shapes::Occurrence;
use regraft_js::syntax::Language;
use regraft_js::tools::{config_files, is_settings};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::excerpt::excerpt;
use crate::file_diff::FileDiff;
use crate::record::{Change, Content};

/// The mark of a line that is in no group. Those of the groups are `a`, `b` and so on.
pub const LOOSE: char = '.';
/// Any more would take as long to read as their lines.
const MAX_GROUPS: usize = 15;
const MIN_TIMES: usize = 3;
const PROSE: &[&str] = &["md", "mdx", "markdown"];

/// It is stored, so a new field needs a default.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Grouping {
    /// The largest first.
    pub groups: Vec<Group>,
    /// For each file, a mark for each of its added and removed lines, in their order.
    pub marks: Vec<String>,
    /// The positions of the files that have something to be read, settings first.
    pub loose: Vec<u32>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Group {
    pub mark: char,
    /// Code stands between backticks.
    pub title: String,
    pub times: usize,
    pub lines: usize,
    /// Their positions in the patch.
    pub files: Vec<u32>,
    /// The one of those that shows it in the fewest lines.
    pub example: u32,
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} times in {}: {}", self.times, count(self.files.len(), "file"), self.title)
    }
}

impl Grouping {
    pub fn of(content: &Content) -> Self {
        let of_change = |(position, change)| {
            let shapes = content.shapes.get(position).into_iter().flatten().cloned();
            shapes.chain(new_extension(change)).collect()
        };
        let mut found: Vec<Vec<_>> = content.changes.iter().enumerate().map(of_change).collect();
        note_moved_texts(content, &mut found);
        let groups = largest_groups(&found);
        let marks_by_title: FxHashMap<_, _> =
            groups.iter().map(|it| (&*it.title, it.mark)).collect();
        let (mut marks, mut loose) = (Vec::new(), Vec::new());
        for (position, (change, found)) in (0..).zip(content.changes.iter().zip(&found)) {
            let mut own = vec![LOOSE; change.added + change.removed];
            let mut is_move_explained =
                change.old.as_ref().map(|it| &it.path) == change.new.as_ref().map(|it| &it.path);
            for (mark, lines) in
                found.iter().filter_map(|it| Some((marks_by_title.get(&*it.title)?, &it.lines)))
            {
                for line in lines {
                    own.get_mut(*line).into_iter().for_each(|it| *it = *mark);
                }
                is_move_explained |= lines.is_empty() || change.old.is_none();
            }
            let changes_mode =
                change.sides().any(|it| it.executable) && !change.sides().all(|it| it.executable);
            if own.contains(&LOOSE) || !is_move_explained || changes_mode {
                loose.push(position);
            }
            marks.push(own.into_iter().collect());
        }
        loose.sort_by_key(|position| !content.changes[*position as usize].is_to_settings());
        Self { groups, marks, loose }
    }

    pub fn none(changes: &[Change]) -> Self {
        let marks = changes.iter().map(|it| LOOSE.to_string().repeat(it.added + it.removed));
        Self {
            groups: Vec::new(),
            marks: marks.collect(),
            loose: (0..changes.len() as u32).collect(),
        }
    }

    pub fn loose_lines(&self, position: u32) -> usize {
        self.marks[position as usize].matches(LOOSE).count()
    }
}

impl Change {
    pub fn may_be_grouped(&self) -> bool {
        self.sides().all(|side| is_code_or_prose(&side.path)) && !self.is_to_settings()
    }

    /// Whether it changes how the project is built, checked or run.
    pub fn is_to_settings(&self) -> bool {
        self.sides().map(|side| &side.path).any(|path| {
            let is_code = is_code_or_prose(path);
            let is_data =
                ["json", "jsonc", "toml", "yaml", "yml", "sh", ""].contains(&path.extension());
            is_settings(path)
                || protected_kind(path).is_some()
                || if is_code { config_files::looks_like_config(path.as_str()) } else { is_data }
        })
    }
}

fn is_code_or_prose(path: &RelPath) -> bool {
    Language::of(path).is_some() || PROSE.contains(&path.extension())
}

fn new_extension(change: &Change) -> Option<Occurrence> {
    let (old, new) =
        change.old.as_ref().zip(change.new.as_ref()).filter(|_| change.may_be_grouped())?;
    let [from, to] = [old, new].map(|side| side.path.extension());
    (from != to && old.path.with_extension(to) == new.path).then(|| Occurrence {
        title: format!("A file was renamed from `.{from}` to `.{to}`"),
        lines: Vec::new(),
        is_sequel: false,
    })
}

/// A file that is made with the very text that one beside it loses, as `a.cjs` is from `a.js`.
fn note_moved_texts(content: &Content, found: &mut [Vec<Occurrence>]) {
    let edited =
        content.changes.iter().enumerate().filter(|(_, it)| it.alters_bytes() && it.new.is_some());
    let by_blob: FxHashMap<_, _> =
        edited.filter_map(|(at, it)| Some((&it.old.as_ref()?.blob, at))).collect();
    for (position, change) in
        content.changes.iter().enumerate().filter(|(_, it)| it.old.is_none() && it.may_be_grouped())
    {
        let Some((new, &source)) =
            change.new.as_ref().and_then(|new| Some((new, by_blob.get(&new.blob)?)))
        else {
            continue;
        };
        let (old, extension) = (&content.changes[source], new.path.extension());
        if old.path().with_extension(extension) != new.path || old.is_to_settings() {
            continue;
        }
        let title = format!("The whole text of a file went to a new `.{extension}` file beside it");
        let hunks = FileDiff::between(content.texts(old), 0).hunks;
        let changed = hunks.lines().filter(|it| it.starts_with(['+', '-'])).enumerate();
        let removed = changed.filter(|(_, line)| line.starts_with('-')).map(|it| it.0);
        found[source] =
            vec![Occurrence { title: title.clone(), lines: removed.collect(), is_sequel: true }];
        found[position] =
            vec![Occurrence { title, lines: (0..change.added).collect(), is_sequel: false }];
    }
}

fn largest_groups(found: &[Vec<Occurrence>]) -> Vec<Group> {
    let mut by_title = FxHashMap::<&str, (Group, Vec<(usize, bool)>)>::default();
    for (position, found) in (0..).zip(found) {
        for Occurrence { title, lines, is_sequel } in found {
            let (group, sizes) = by_title.entry(title).or_insert_with(|| {
                (
                    Group {
                        mark: LOOSE,
                        title: title.clone(),
                        times: 0,
                        lines: 0,
                        files: Vec::new(),
                        example: 0,
                    },
                    Vec::new(),
                )
            });
            if group.files.last() != Some(&position) {
                group.files.push(position);
                sizes.push((0, false));
            }
            group.times += usize::from(!is_sequel);
            group.lines += lines.len();
            let (in_file, has_start) = sizes.last_mut().expect("it was just added");
            (*in_file, *has_start) = (*in_file + lines.len(), *has_start || !is_sequel);
        }
    }
    let with_example = |(group, sizes): (Group, Vec<(usize, bool)>)| {
        // One that is smaller than the usual occurrence may show only half of it.
        let usual = group.lines / group.times;
        let best = (0..sizes.len()).min_by_key(|at| {
            let (lines, has_start) = sizes[*at];
            (!has_start, lines < usual, lines)
        });
        Group { example: group.files[best.unwrap_or(0)], ..group }
    };
    let mut groups: Vec<_> =
        by_title.into_values().filter(|it| it.0.times >= MIN_TIMES).map(with_example).collect();
    groups.sort_by(|a, b| {
        (Reverse(a.lines.max(a.times)), &a.title).cmp(&(Reverse(b.lines.max(b.times)), &b.title))
    });
    groups.truncate(MAX_GROUPS);
    ('a'..).zip(groups).map(|(mark, group)| Group { mark, ..group }).collect()
}
