//! Decides whether a patch may be shown to a person, and works out what it would commit.

mod apply;
mod checkout;
mod collisions;
mod names;
mod protected;
mod refusal;
mod shapes;
mod stale;
mod text;
mod verify;
mod warnings;
mod weakening;

use regraft_base::patch::Patch;
use rustc_hash::FxHashSet;

pub use self::collisions::require_no_collision;
use self::protected::Protection;
pub use self::refusal::{Code, Refusal, Stop};
pub use self::stale::require_fresh;
pub use self::verify::{VERIFY_COMMAND, Watched, in_child as verify_in_child, verify_for_parent};
use self::warnings::warnings;
use super::Broker;
use super::git::Snapshot;
use super::record::{Change, Content, Review, Warning};

pub const MAX_PATCH_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 100_000;
/// The files that a patch changes are all held in memory.
const MAX_TOUCHED_BYTES: u64 = 1 << 30;

const LEFT_OUT: &str = "Git does not track it, so its part of the patch is left out. \
    It stays as it is, and may need that change by hand.";

/// What a reviewer may rely on, once a patch has passed.
pub const CHECKS: &[&str] = &[
    "It touches no unsafe or forbidden path",
    "It applies exactly to the committed files",
    "It adds no binary content or bidirectional control character",
    "It adds no syntax error or broken local import",
];

pub fn patch(
    broker: &Broker,
    patch: &Patch<'_>,
    head: &Snapshot,
) -> Result<(Content, Vec<Warning>), Stop> {
    if patch.files.len() > MAX_FILES {
        return Err(Code::TooLarge.because(format!("It changes over {MAX_FILES} files.")).into());
    }
    let paths = || patch.files.iter().flat_map(|file| file.old_path.iter().chain(&file.new_path));
    paths().try_for_each(names::require_safe)?;
    let protection = Protection::of(broker, head)?;
    protection.check_names(paths())?;

    let (mut content, left_out) = apply::in_memory(&broker.git, patch, head)?;
    let mut found = protection.check(&content)?;
    require_no_collision(&content.changes, head)?;
    text::require_plain(&content)?;
    found.extend(warnings(&content, broker.git.root(), head));
    found.extend(left_out.iter().map(|path| Warning::new("untracked", path, LEFT_OUT.into())));
    let watched = Watched { left_out, ..Watched::default() };
    found.extend(verify::with_shapes(broker, &mut content, watched, head)?);
    Ok((content, found))
}

/// At the moment of approval, since the repository and the settings may have changed.
pub fn again(
    broker: &Broker,
    review: &Review,
    content: &Content,
    head: &Snapshot,
) -> Result<(), Stop> {
    require_fresh(&content.changes, head)?;
    Protection::of(broker, head)?.check(content)?;
    if head.commit != review.base {
        require_no_collision(&content.changes, head)?;
        let sides = content.changes.iter().flat_map(Change::sides);
        let own: FxHashSet<_> = sides.map(|side| &side.path).collect();
        let mut latecomers = broker.git.changed_files(&review.base, &head.commit)?;
        latecomers.retain(|path| !own.contains(path));
        let watched = Watched { latecomers, ..Watched::default() };
        let mut doubts = verify::in_child(broker, content, watched, head)?;
        // The patch was not made for this code, and nobody has weighed a warning about it.
        doubts
            .retain(|doubt| !review.warnings.contains(doubt) && doubt.code != verify::UNKNOWN_NAME);
        if let Some(Warning { file, text, .. }) = doubts.first() {
            let reason = format!("It does not fit {file} as later commits leave that. {text}");
            return Err(Code::Unverified.because(reason).into());
        }
    }
    Ok(())
}
