//! Tries a change on the compiler, to learn what its references do not say.

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, Lines, Place, Range, TextEditBuilder};
use regraft_base::error::Result;
use regraft_base::workspace::Workspace;

use super::{Kind, Member, Spot};
use crate::symbols::files::{FileId, Files};
use crate::types::{TypeError, Types, affected, all_errors_in, new_errors_in};

const MARK: &str = "regraftTrial";

fn changes(files: &Files<'_>, edits: BTreeMap<FileId, BTreeMap<Range, String>>) -> ChangeSet {
    let change = |(file, replacements): (FileId, BTreeMap<Range, String>)| {
        let (path, mut edit) = (files.path(file), TextEditBuilder::default());
        replacements.into_iter().for_each(|(range, text)| edit.replace(range, text));
        FileChange::splice(
            path.clone(),
            path.clone(),
            &files.workspace.read(path).ok()?.content,
            &edit.finish().ok()?,
            false,
        )
    };
    ChangeSet::new(edits.into_iter().filter_map(change).collect())
}

/// Those of `strings` that stop compiling without the member, as in `Pick<Cart, 'total'>` or `spyOn(cart, 'total')`.
pub fn typed_keys(
    member: &Member<'_>,
    strings: &[Spot],
    workspace: &Arc<Workspace>,
    types: &Types,
) -> Result<Vec<(FileId, Range)>> {
    let files = member.files;
    let strings: Vec<_> =
        strings.iter().filter(|it| files.language(it.file).is_typescript()).collect();
    if strings.is_empty() {
        return Ok(Vec::new());
    }
    // A name of the same length leaves every offset as it is.
    let (mut edits, other) = (BTreeMap::<_, BTreeMap<_, _>>::new(), "$".repeat(member.name.len()));
    for spot in
        member.uses.iter().filter(|it| !matches!(it.kind, Kind::Shorthand { .. } | Kind::Markup))
    {
        edits.entry(spot.file).or_default().insert(spot.range, other.clone());
    }
    let quoted = format!("\"{}\"", member.name);
    let mut holders: Vec<_> = strings.iter().map(|it| files.path(it.file).clone()).collect();
    holders.dedup();
    let mut errors = new_errors_in(&holders, types, workspace, &changes(files, edits))?.errors;
    errors.retain(|it| it.message.contains(&quoted));
    let line = |file, offset| files.position(file, offset).line;
    let is_rejected = |spot: &&&Spot| {
        let own_line = line(spot.file, spot.range.start);
        let is_alone = strings
            .iter()
            .filter(|it| it.file == spot.file && line(it.file, it.range.start) == own_line)
            .count()
            == 1;
        let mut own = errors.iter().filter(|it| it.file == *files.path(spot.file));
        own.any(|it| {
            (it.range.contains(spot.range)
                && it.range.end - it.range.start < 4 * quoted.len() as u32)
                || is_alone && line(spot.file, it.range.start) == own_line
        })
    };
    Ok(strings.iter().filter(is_rejected).map(|it| it.key()).collect())
}

/// Those of `declarations` whose type is given for the member's own, or the other way round; and the places
/// where it is given for a type that is not the project's.
///
/// The member gets a type that nothing fits, and the compiler says where that matters.
pub fn fitting_types(
    member: &Member<'_>,
    mut declarations: Vec<Spot>,
    workspace: &Arc<Workspace>,
    types: &Types,
) -> Result<(Vec<Spot>, Vec<Place>)> {
    let (files, mut edits) = (member.files, member.renamed(MARK));
    let mut is_typed = false;
    for spot in member.uses.iter().filter(|it| files.language(it.file).is_typescript()) {
        let (body, prefix) = match spot.kind {
            Kind::Declaration { body, prefix, .. } => (body, prefix),
            Kind::Parameter { body } => (body, "declare "),
            _ => continue,
        };
        let trap = format!("{prefix}{}?: {{ {MARK}: never }}; ", member.name);
        edits.entry(spot.file).or_default().insert(Range::empty(body), trap);
        is_typed = true;
    }
    if !is_typed {
        return Ok(Default::default());
    }
    let changes = changes(files, edits);
    let tried = workspace.fork().after(&changes);
    let mut errors = all_errors_in(&affected(workspace, &changes).0, types, &tried)?;
    errors.retain(|it| {
        it.message.contains(MARK)
            && (it.message.contains("ypes of property") || it.message.contains("is missing"))
    });
    let names = |error: &TypeError, spot: &Spot| {
        spot.owner.iter().any(|owner| {
            ["'", "'typeof "].iter().any(|lead| error.message.contains(&format!("{lead}{owner}")))
        })
    };
    let is_named = |spot: &Spot| errors.iter().any(|it| names(it, spot));
    let property = format!("ypes of property '{}'", member.name);
    let foreign = errors.iter().filter(|it| {
        it.message.contains(&property)
            && !it
                .message
                .lines()
                .next()
                .is_some_and(|it| it.contains("type '{") && !declarations.is_empty())
            && !declarations.iter().any(|spot| names(it, spot))
    });
    // The trial adds no line.
    let place = |it: &TypeError| Place {
        file: it.file.clone(),
        position: Lines::new(tried.read_whole(&it.file).unwrap_or_default())
            .position(it.range.start),
    };
    let handovers: Vec<_> = foreign.map(place).collect();
    // A type with no name is spelt out in the message.
    let has_unnamed = errors.iter().any(|error| {
        error.message.contains("'{") && !declarations.iter().any(|it| names(error, it))
    });
    declarations.retain(|it| has_unnamed || is_named(it));
    Ok((declarations, handovers))
}
