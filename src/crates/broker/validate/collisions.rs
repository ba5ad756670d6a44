//! New paths that a checkout could not hold beside the others.

use regraft_base::edit::{RelPath, fold_case};
use regraft_base::patch::Mode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Refusal};
use crate::git::Snapshot;
use crate::record::Change;

/// A path as it is spelt, and its mode unless it is a folder.
type Occupant<'a> = (&'a str, Option<Mode>);

/// Collisions that the repository has already are not the patch's.
pub fn require_no_collision(changes: &[Change], head: &Snapshot) -> Result<(), Refusal> {
    let new_sides = changes.iter().flat_map(|change| &change.new);
    let added: Vec<_> =
        new_sides.clone().filter(|new| !head.files.contains_key(&new.path)).collect();
    if added.is_empty() {
        return Ok(());
    }
    let mut gone: FxHashSet<_> =
        changes.iter().flat_map(|it| &it.old).map(|old| &old.path).collect();
    for new in new_sides {
        gone.remove(&new.path);
    }
    let staying = head.files.iter().filter(|(path, _)| !gone.contains(path));
    let mut existing: FxHashSet<_> =
        staying.flat_map(|(path, entry)| occupants(path, entry.mode)).collect();
    let mut by_folded_name: FxHashMap<_, _> =
        existing.iter().map(|it| (fold_case(it.0), *it)).collect();

    for new in added {
        for occupant in occupants(&new.path, new.mode()).filter(|it| existing.insert(*it)) {
            if let Some(other) = by_folded_name.insert(fold_case(occupant.0), occupant) {
                return Err(refusal(&new.path, occupant, other));
            }
        }
    }
    Ok(())
}

fn occupants(path: &RelPath, mode: Mode) -> impl Iterator<Item = Occupant<'_>> {
    path.ancestors().map(|folder| (folder, None)).chain([(path.as_str(), Some(mode))])
}

fn refusal(path: &RelPath, (ours, _): Occupant<'_>, (theirs, mode): Occupant<'_>) -> Refusal {
    match mode {
        Some(Mode::Symlink) => {
            Code::Symlink.because(format!("{path} leads through the symlink {theirs}."))
        }
        Some(Mode::Submodule) => {
            Code::Submodule.because(format!("{path} is in the submodule {theirs}."))
        }
        _ if ours == theirs => {
            Code::Collision.because(format!("{ours} would be both a file and a folder."))
        }
        _ => Code::Collision
            .because(format!("{ours} and {theirs} are one name on macOS or Windows.")),
    }
}
