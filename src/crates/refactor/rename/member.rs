//! Renames a method, a property or a prop.
//!
//! ```text
//! class Cart { total() {} }            class Cart { sum() {} }
//! const { total } = cart;          ->  const { sum: total } = cart;
//! if ('total' in other) {}             refused, until the caller includes or excludes it
//! ```

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding, Range, TextEditBuilder};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::members::{Kind, Member, Spot};
use regraft_js::symbols::findings;
use regraft_js::symbols::index::Target;
use regraft_js::syntax::names::is_binding_name;
use regraft_js::types::{Location, Types};

use super::checks::check_spelling;
use super::{RenameError, Report};
use crate::verified::{require_no_type_errors, splice, verify};

/// The language, the browser or a framework calls these, whether or not a type says so.
const PROTOCOLS: &str = "adoptedCallback attributeChangedCallback connectedCallback constructor \
    disconnectedCallback handleEvent ngAfterViewInit ngOnChanges ngOnDestroy ngOnInit observedAttributes \
    onModuleDestroy onModuleInit prototype then toJSON toString valueOf";

pub fn rename(
    member: &Member<'_>,
    new: &str,
    workspace: &Arc<Workspace>,
    types: &Types,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let (files, old) = (member.files, &*member.name);
    check_spelling(old, new)?;
    let is_protocol = |name| PROTOCOLS.split_whitespace().any(|it| it == name);
    if is_protocol(old) {
        let what = "called by the language or a framework";
        return Err(RenameError::Convention {
            name: old.into(),
            place: member.place(&member.uses[0]),
            what,
        }
        .into());
    }
    if is_protocol(new) {
        return Err(RenameError::BadName {
            name: new.into(),
            reason: "the language or a framework would call it",
        }
        .into());
    }
    member.require_no_doubts()?;
    member.uses.iter().try_for_each(|spot| check_variable(member, spot, new))?;

    let (mut changes, mut written) = (Vec::new(), Vec::new());
    for (file, replacements) in member.renamed(new) {
        let (path, mut edit, mut shift) = (files.path(file), TextEditBuilder::default(), 0);
        for (range, text) in replacements {
            let start = range.start.saturating_add_signed(shift);
            written.push((path, range, Range::new(start, start + text.len() as u32)));
            shift += text.len() as i32 - (range.end - range.start) as i32;
            edit.replace(range, text);
        }
        changes.extend(splice(workspace, path, path, edit)?);
    }
    for own in member.in_templates.chunk_by(|a, b| a.place.file == b.place.file) {
        let (path, mut edit) = (&own[0].place.file, TextEditBuilder::default());
        own.iter().for_each(|it| edit.replace(it.range, new));
        changes.extend(splice(workspace, path, path, edit)?);
    }
    let changes = ChangeSet::new(changes);
    verify(workspace, &changes, |_| false, progress)?;

    // With the name of an inherited member it would override that, and may well compile.
    let after = workspace.fork().after(&changes);
    let mut session = types.look_at(&after)?;
    written.iter().try_for_each(|it| session.open(it.0).map(drop))?;
    for spot in member.uses.iter().filter(|it| {
        it.owner.is_some() && !matches!(it.kind, Kind::Shorthand { .. }) && it.value.is_none()
    }) {
        let Some((path, _, now)) =
            written.iter().find(|it| it.0 == files.path(spot.file) && it.1 == spot.range)
        else {
            continue;
        };
        let is_own = |it: &Location| matches!(it, Location::Own(file, range) if written.iter().any(|it| it.0 == file && it.2.start <= range.end && range.start <= it.2.end));
        if !session
            .references(path, now.start)?
            .iter()
            .all(|it| is_own(it) || *it == Location::Built)
        {
            return Err(
                RenameError::MemberExists { name: new.into(), place: member.place(spot) }.into()
            );
        }
    }
    drop(session);
    let checked = require_no_type_errors(types, workspace, &changes)?;
    let report = Report {
        kind: "member",
        places: written.len() + member.in_templates.len(),
        type_check: Some(checked.summary()),
    };
    Ok((changes, [checked.findings, outside_users(member)].concat(), report))
}

/// `constructor(public name)` is a variable too, which needs the new name to be free.
fn check_variable(member: &Member<'_>, spot: &Spot, new: &str) -> Result<()> {
    let index = member.files.index(spot.file);
    let own = index
        .spelt(&member.name.as_str().into())
        .find(|it| it.1.range == spot.range)
        .and_then(|it| it.1.symbol());
    let Some(symbol) = own.filter(|_| matches!(spot.kind, Kind::Parameter { .. })) else {
        return Ok(());
    };
    if !is_binding_name(new) {
        return Err(
            RenameError::BadName { name: new.into(), reason: "it is a reserved word" }.into()
        );
    }
    let is_inside = |target| matches!(target, Target::Lexical { scope, .. } if index.scopes.chain(scope).any(|it| it == index.scopes[symbol].scope));
    match index.spelt(&new.into()).find(|it| is_inside(it.1.target)) {
        Some((_, rival)) => Err(RenameError::Collision {
            name: new.into(),
            place: member.files.place(spot.file, rival.range),
        }
        .into()),
        None => Ok(()),
    }
}

/// The signs that the name is also that of a column, a field of JSON, or a library's option.
fn outside_users(member: &Member<'_>) -> Vec<Finding> {
    let has = |is_wanted: fn(Kind) -> bool| member.uses.iter().any(|it| is_wanted(it.kind));
    let is_given = has(|it| match it {
        Kind::Declaration { prefix, .. } => !prefix.is_empty(),
        kind => matches!(
            kind,
            Kind::Write
                | Kind::Key
                | Kind::Parameter { .. }
                | Kind::Markup
                | Kind::Shorthand { is_pattern: false }
        ),
    });
    let why = match (
        is_given,
        has(|it| matches!(it, Kind::Read | Kind::Markup | Kind::Shorthand { is_pattern: true })),
    ) {
        _ if has(|it| matches!(it, Kind::Declaration { is_decorated: true, .. })) => {
            "It has a decorator, which may go by its name"
        }
        (false, _) => {
            "Nothing in the project sets it, so its values may come from outside under the old name"
        }
        (_, false) => {
            "Nothing in the project reads it, so something outside may go by the old name"
        }
        _ => return Vec::new(),
    };
    vec![findings::OUTSIDE_MEMBER.at(member.place(&member.uses[0]), format!("{why}."))]
}
