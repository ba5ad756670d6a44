//! The uses of a method, a property or a prop.
//!
//! The language server's references are not enough: they leave out `'name' in x`, whatever has the type
//! `any`, and a type that only happens to fit. So every place with the name is accounted for. It is the
//! member, or provably another, or a doubt for the caller to decide.
//!
//! Must never know: any one refactoring.

mod decisions;
mod edits;
mod error;
mod spots;
mod templates;
mod trials;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use regraft_base::edit::{Place, Range};
use regraft_base::error::Result;

pub use self::decisions::Decisions;
pub use self::error::MemberError;
pub use self::spots::{Kind, Spot};
use self::spots::{Spots, spots};
pub use self::templates::{TemplateUse, in_templates};
use crate::symbols::files::{FileId, Files};
use crate::symbols::linker::Linker;
use crate::symbols::select::{Selection, select};
use crate::symbols::{Query, SymbolError};
use crate::syntax::Language;
use crate::types::{Location, Session, Types};

pub struct Member<'a> {
    pub files: &'a Files<'a>,
    pub name: String,
    /// By file and position. The first is where it was asked for.
    pub uses: Vec<Spot>,
    /// Those that the caller has included.
    pub in_templates: Vec<TemplateUse>,
    /// The places that may be it, each with the reason.
    pub doubts: Vec<(Place, &'static str)>,
}

pub enum Named {
    Symbol(Selection),
    Member(Spot),
}

/// What a query names: `total`, or `Cart.total`.
pub fn named(linker: &Linker<'_>, query: &Query) -> Result<Named> {
    let (files, symbol) = (&linker.files, query.symbol.trim());
    let (symbol, column) =
        symbol.rsplit_once(':').map_or((symbol, None), |it| (it.0, it.1.parse().ok()));
    let (owner, name) = symbol
        .rsplit_once(['.', '#'])
        .filter(|_| !symbol.contains(".#") && !symbol.starts_with('#'))
        .map_or((None, symbol), |it| (Some(it.0.trim_end_matches(".prototype")), it.1));
    let file = files.id(&files.workspace.locate(&query.file)?);
    let mut found = file.and_then(|it| spots(files, it, name)).unwrap_or_default().all;
    found.retain(|spot| {
        let at = files.position(spot.file, spot.range.start);
        spot.kind != Kind::String
            && query.line.is_none_or(|it| it == at.line)
            && column.is_none_or(|it: u32| it == at.column)
    });
    let is_declared =
        |it: &&Spot| matches!(it.kind, Kind::Declaration { .. } | Kind::Parameter { .. });
    let owned = || found.iter().filter(|it| owner.is_some() && it.owner.as_deref() == owner);
    if let Some(spot) =
        owned().find(is_declared).or_else(|| owned().find(|it| it.kind == Kind::Write))
    {
        return Ok(Named::Member(spot.clone()));
    }
    let error = match select(linker, query) {
        Ok(selection) => return Ok(Named::Symbol(selection)),
        Err(error) => error,
    };
    let may_be_member = matches!(
        error.downcast(),
        Some(
            SymbolError::Member { .. }
                | SymbolError::NoSuchSymbol { .. }
                | SymbolError::NotOnLine { .. }
        )
    );
    let owners: BTreeSet<_> =
        found.iter().filter(is_declared).map(|it| it.owner.as_deref()).collect();
    match owned()
        .next()
        .or(found.iter().find(is_declared))
        .or(found.first())
        .filter(|_| may_be_member)
    {
        Some(spot) if owner.is_some() && spot.owner.as_deref() == owner => {
            Ok(Named::Member(spot.clone()))
        }
        Some(_) if owners.len() > 1 || owner.is_some() && !owners.is_empty() => {
            let line = |it: &Spot| files.position(it.file, it.range.start).line;
            let describe = |it: &Spot| {
                format!("{}.{name} on line {}", it.owner.as_deref().unwrap_or("{}"), line(it))
            };
            let candidates = found.iter().filter(is_declared).map(describe).collect();
            Err(SymbolError::Ambiguous {
                file: files.path(found[0].file).clone(),
                name: symbol.into(),
                candidates,
            }
            .into())
        }
        Some(spot) => Ok(Named::Member(spot.clone())),
        None => Err(error),
    }
}

type SpotId = (FileId, Range);

/// What is known so far of each place with the name.
struct Inquiry<'a> {
    files: &'a Files<'a>,
    name: &'a str,
    spots: BTreeMap<SpotId, Spot>,
    comments: BTreeMap<FileId, Vec<Range>>,
    /// Where the member at each spot is declared. `None` stands for a dependency.
    definitions: BTreeMap<SpotId, Vec<Option<SpotId>>>,
    same: BTreeSet<SpotId>,
}

impl Spot {
    fn key(&self) -> SpotId {
        (self.file, self.range)
    }
}

impl<'a> Member<'a> {
    pub fn find(
        files: &'a Files<'a>,
        types: &Types,
        start: &Spot,
        decisions: &Decisions,
    ) -> Result<Self> {
        let workspace = files.workspace;
        let name = start.range.of(files.text(start.file));
        let mut inquiry = Inquiry::new(files, name)?;
        let mut session = types.look_at(workspace)?;
        inquiry.comments.keys().try_for_each(|file| session.open(files.path(*file)).map(drop))?;
        inquiry.define_all(&mut session)?;
        if inquiry.definitions.get(&start.key()).is_none_or(Vec::is_empty) {
            return Err(MemberError::Untyped {
                name: name.into(),
                place: files.place(start.file, start.range),
            }
            .into());
        }
        inquiry.join(&mut session, vec![start.key()])?;
        inquiry.join(&mut session, inquiry.twins())?;
        drop(session);

        let keys = trials::typed_keys(
            &inquiry.member(start),
            &inquiry.others(|it| it == Kind::String),
            workspace,
            types,
        )?;
        inquiry.same.extend(keys);
        let declared =
            inquiry.others(|it| matches!(it, Kind::Declaration { .. } | Kind::Parameter { .. }));
        let (fitting, handovers) =
            trials::fitting_types(&inquiry.member(start), declared, workspace, types)?;
        let (doubts, mut templates) = (inquiry.doubts(&fitting), in_templates(workspace, name));
        let place = |spot: &Spot| files.place(spot.file, spot.range);
        let places =
            doubts.iter().map(|it| place(&it.0)).chain(templates.iter().map(|it| it.place.clone()));
        decisions.require_known(places.chain(handovers.iter().cloned()))?;
        if let Some(place) = handovers.iter().find(|it| decisions.includes(it) == Some(true)) {
            return Err(
                SymbolError::DefinedElsewhere { name: name.into(), place: place.clone() }.into()
            );
        }
        let decision = |spot: &Spot| decisions.includes(&place(spot));
        let included: Vec<_> =
            doubts.iter().filter(|it| decision(&it.0) == Some(true)).map(|it| it.0.key()).collect();
        if !included.is_empty() {
            let mut session = types.look_at(workspace)?;
            inquiry
                .comments
                .keys()
                .try_for_each(|file| session.open(files.path(*file)).map(drop))?;
            inquiry.join(&mut session, included)?;
        }
        let in_code = doubts
            .iter()
            .filter(|it| !inquiry.same.contains(&it.0.key()))
            .map(|(spot, why)| (place(spot), *why));
        let doubts = in_code
            .chain(templates.iter().map(|it| (it.place.clone(), "it is in a template")))
            .chain(
                handovers
                    .into_iter()
                    .map(|it| (it, "its object is given to a library that has the name too")),
            )
            .filter(|it| decisions.includes(&it.0).is_none())
            .collect();
        templates.retain(|it| decisions.includes(&it.place) == Some(true));
        Ok(Self { doubts, in_templates: templates, ..inquiry.member(start) })
    }

    pub fn place(&self, spot: &Spot) -> Place {
        self.files.place(spot.file, spot.range)
    }

    pub fn require_no_doubts(&self) -> Result<()> {
        match self.doubts.is_empty() {
            true => Ok(()),
            false => {
                Err(MemberError::Doubts { name: self.name.clone(), places: self.doubts.clone() }
                    .into())
            }
        }
    }
}

impl<'a> Inquiry<'a> {
    fn new(files: &'a Files<'a>, name: &'a str) -> Result<Self> {
        let mut holding = files.holding(name);
        holding.extend(files.holding(&crate::components::kebab_case(name)));
        let found: Vec<_> =
            holding.into_par_iter().map(|file| (file, spots(files, file, name))).collect();
        let (spots, comments, definitions, same) = Default::default();
        let mut this = Self { files, name, spots, comments, definitions, same };
        for (file, found) in found {
            let unparsed =
                || MemberError::Unparsed { name: name.into(), file: files.path(file).clone() };
            let Spots { all, comments } = found.ok_or_else(unparsed)?;
            this.spots.extend(all.into_iter().map(|it| (it.key(), it)));
            this.comments.insert(file, comments);
        }
        Ok(this)
    }

    /// The name inside a location, which may take in quotes.
    fn key_at(&self, location: &Location) -> Option<SpotId> {
        let Location::Own(path, range) = location else { return None };
        let file = self.files.id(path)?;
        let text = self.files.text(file).get(range.start as usize..range.end as usize)?;
        let start = range.start + text.rfind(self.name)? as u32;
        Some((file, Range::new(start, start + self.name.len() as u32)))
    }

    fn define_all(&mut self, session: &mut Session<'_>) -> Result<()> {
        for (key, spot) in self.spots.iter().filter(|it| it.1.kind != Kind::Markup) {
            let found = session.definitions(self.files.path(spot.file), spot.range.start)?;
            let declared = found.iter().filter_map(|it| match it {
                Location::Installed => Some(None),
                // The variable of a shorthand is no spot, and what is built may be built from the member.
                _ => self.key_at(it).filter(|it| self.spots.contains_key(it)).map(Some),
            });
            let mut declared: Vec<_> = declared.collect();
            // In `constructor(public a) { log({ a }) }`, the server leads to the variable.
            if spot.kind == (Kind::Shorthand { is_pattern: false }) {
                let index = self.files.index(spot.file);
                let variable = index
                    .names
                    .iter()
                    .filter(|it| it.range == spot.range)
                    .find_map(|it| it.symbol());
                let variable =
                    variable.map(|it| (spot.file, index[index.scopes[it].declaration].range));
                declared.retain(|it| it.is_none() || *it != variable);
            }
            if declared.is_empty()
                && matches!(
                    spot.kind,
                    Kind::Key | Kind::Shorthand { is_pattern: false } | Kind::Declaration { .. }
                )
            {
                declared.push(Some(*key));
            }
            self.definitions.insert(*key, declared);
        }
        Ok(())
    }

    /// Adds `fresh`, with all that the server ties to it: overrides, implementations, the other sides of a union.
    fn join(&mut self, session: &mut Session<'_>, mut fresh: Vec<SpotId>) -> Result<()> {
        let elsewhere = |files: &Files<'_>, name: &str, (file, range)| {
            SymbolError::DefinedElsewhere { name: name.into(), place: files.place(file, range) }
        };
        while let Some(key) = fresh.pop() {
            if !self.same.insert(key) {
                continue;
            }
            for definition in self.definitions.get(&key).into_iter().flatten() {
                fresh.push(definition.ok_or_else(|| elsewhere(self.files, self.name, key))?);
            }
            let users = self.definitions.iter().filter(|(_, all)| all.contains(&Some(key)));
            let users: Vec<_> = users.map(|it| *it.0).collect();
            if users.is_empty() && !matches!(self.spots[&key].kind, Kind::Declaration { .. }) {
                continue;
            }
            fresh.extend(users);
            for location in session.references(self.files.path(key.0), key.1.start)? {
                if location == Location::Installed {
                    return Err(elsewhere(self.files, self.name, key).into());
                }
                let Some((file, range)) = self.key_at(&location) else { continue };
                if self
                    .comments
                    .get(&file)
                    .is_some_and(|all| all.iter().any(|it| it.contains(range)))
                {
                    self.spots.insert(
                        (file, range),
                        Spot { file, range, kind: Kind::Doc, owner: None, value: None },
                    );
                }
                // From `{ name }` the server also follows the variable, into other objects' keys.
                let is_variable = |it: &Spot| {
                    matches!(it.kind, Kind::Shorthand { .. })
                        && !matches!(self.spots[&key].kind, Kind::Declaration { .. })
                };
                fresh.extend(
                    self.spots.get(&(file, range)).filter(|it| !is_variable(it)).map(Spot::key),
                );
            }
        }
        Ok(())
    }

    fn is_ambient(&self, spot: &Spot) -> bool {
        self.files.language(spot.file) == Language::Declarations
    }

    /// To the server, a class and the `.d.ts` that someone has written for it are two types.
    fn twins(&self) -> Vec<SpotId> {
        let package = |spot: &Spot| self.files.project.owner_of(self.files.path(spot.file));
        let is_twin = |other: &Spot| {
            self.same.iter().map(|it| &self.spots[it]).any(|own| {
                own.owner.is_some()
                    && own.owner == other.owner
                    && package(own) == package(other)
                    && self.is_ambient(own) != self.is_ambient(other)
            })
        };
        self.others(|_| true).into_iter().filter(is_twin).map(|it| it.key()).collect()
    }

    fn others(&self, is_wanted: impl Fn(Kind) -> bool) -> Vec<Spot> {
        self.spots
            .values()
            .filter(|it| !self.same.contains(&it.key()) && is_wanted(it.kind))
            .cloned()
            .collect()
    }

    fn doubts(&self, fitting: &[Spot]) -> Vec<(Spot, &'static str)> {
        let mut own = self.same.iter().map(|it| &self.spots[it]);
        let is_javascript =
            own.any(|it| it.owner.is_some() && !self.files.language(it.file).is_typescript());
        let doubt = |spot: Spot| {
            let definitions = self.definitions.get(&spot.key()).map_or(&[][..], Vec::as_slice);
            let why = match spot.kind {
                Kind::Markup => "it is in markup",
                Kind::String if definitions.is_empty() => "it is a string",
                _ if definitions.is_empty() => "its object has no known type",
                Kind::Key | Kind::Shorthand { is_pattern: false }
                    if definitions == [Some(spot.key())] =>
                {
                    "it is a key of an object with no declared type"
                }
                _ if fitting.iter().any(|it| it.key() == spot.key()) => {
                    "its type may be used for the member's"
                }
                Kind::Declaration { .. } if is_javascript && self.is_ambient(&spot) => {
                    "it may describe the member"
                }
                _ => return None,
            };
            Some((spot, why))
        };
        self.others(|_| true).into_iter().filter_map(doubt).collect()
    }

    fn member(&self, start: &Spot) -> Member<'a> {
        let mut uses: Vec<_> = self.same.iter().map(|it| self.spots[it].clone()).collect();
        uses.sort_by_key(|it| it.key() != start.key());
        Member {
            files: self.files,
            name: self.name.into(),
            uses,
            in_templates: Vec::new(),
            doubts: Vec::new(),
        }
    }
}
