//! Every declaration and every call of one function, through imports, aliases, overrides and heirs.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::{Finding, Range};
use regraft_base::error::{Error, Result};
use regraft_js::components::parse_file;
use regraft_js::members::{Decisions, Kind, Member, Named, TemplateUse, in_templates};
use regraft_js::project::Resolved;
use regraft_js::symbols::exposure::exposures;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::{Form, MAIN, Role, Value};
use regraft_js::symbols::linker::{Linker, Node};
use regraft_js::symbols::search::{Occurrence, Search};
use regraft_js::symbols::{SymbolError, findings};
use regraft_js::syntax::names::words;
use regraft_js::syntax::{Source, SyntaxError};
use regraft_js::types::Types;

use super::SignatureError;
use super::sites::{Call, Callable, Heir, Sites, collect};

/// What one file has of it, each by where its list starts.
#[derive(Default)]
pub struct InFile {
    pub comments: Vec<Range>,
    pub callables: BTreeMap<u32, Callable>,
    pub calls: BTreeMap<u32, Call>,
    sites: Sites,
}

pub struct Uses<'a> {
    linker: &'a Linker<'a>,
    pub by_file: BTreeMap<FileId, InFile>,
    pub findings: Vec<Finding>,
    /// The first use that is no call. It matters only once the symbol is known to be a function.
    pub obstacle: Option<Error>,
    /// Symbols that are found to be the same function.
    fresh: Vec<Node>,
}

pub fn in_the_way(
    files: &Files<'_>,
    file: FileId,
    range: Range,
    reason: impl Into<String>,
) -> Error {
    SignatureError::InTheWay { place: files.place(file, range), reason: reason.into() }.into()
}

const IN_A_TEMPLATE: &str = "has it in a template, whose calls are not read";
const AS_A_VALUE: &str = "uses it as a value, so its callers cannot be seen";

impl<'a> Uses<'a> {
    pub fn find(
        linker: &'a Linker<'a>,
        start: Named,
        types: &Types,
        decisions: &Decisions,
    ) -> Result<Self> {
        let mut this = Self {
            linker,
            by_file: BTreeMap::new(),
            findings: Vec::new(),
            obstacle: None,
            fresh: Vec::new(),
        };
        match start {
            Named::Symbol(selection) => this.fresh.push(selection.node),
            Named::Member(spot) => {
                this.add_member(&Member::find(&linker.files, types, &spot, decisions)?)?
            }
        }
        let (mut search, mut seen) = (Search::new(linker), BTreeSet::new());
        while let Some(start) = this.fresh.pop() {
            let nodes = &search.reach([start], |_, _, _| true) - &seen;
            this.check_reach(&mut search, &nodes)?;
            for at in nodes.iter().flat_map(|node| search.occurrences(node)).collect::<Vec<_>>() {
                this.add_name(at)?;
            }
            seen.extend(nodes);
        }
        Ok(this)
    }

    fn file(&mut self, file: FileId) -> Result<&mut InFile> {
        let files = &self.linker.files;
        if let Entry::Vacant(entry) = self.by_file.entry(file) {
            let text = files.text(file);
            let unparsed = |it: SyntaxError| SymbolError::Unparsed {
                place: files.place(file, Range::empty(it.offset)),
                reason: it.message,
            };
            let parsed =
                parse_file(files.path(file), text, files.language(file)).map_err(unparsed)?;
            let sites = collect(&parsed.program, Source { text, comments: &parsed.comments });
            entry.insert(InFile { comments: parsed.comments, sites, ..InFile::default() });
        }
        Ok(self.by_file.entry(file).or_default())
    }

    /// Takes what stands at a name. Returns whether that is all there is to it.
    fn add(&mut self, file: FileId, offset: u32) -> Result<bool> {
        let InFile { sites, callables, calls, .. } = self.file(file)?;
        let (declared, called, heir) =
            (sites.callables.get(&offset), sites.calls.get(&offset), sites.heirs.get(&offset));
        callables.extend(declared.into_iter().flatten().map(|it| (it.list.start, it.clone())));
        let inherited =
            heir.and_then(|it| if let Heir::Calls(calls) = it { Some(calls) } else { None });
        calls.extend(
            called.into_iter().chain(inherited).flatten().map(|it| (it.list.start, it.clone())),
        );
        let other_name = sites
            .aliases
            .get(&offset)
            .copied()
            .or(heir.and_then(|it| if let Heir::Inherits(name) = it { *name } else { None }));
        let is_known = declared.is_some()
            || called.is_some()
            || inherited.is_some()
            || sites.harmless.contains(&offset);
        let nodes = other_name.map(|it| self.nodes_at(file, it)).unwrap_or_default();
        let is_followed = !nodes.is_empty();
        self.fresh.extend(nodes);
        Ok(is_known || is_followed)
    }

    fn nodes_at(&self, file: FileId, offset: u32) -> Vec<Node> {
        let names = self
            .linker
            .files
            .index(file)
            .names
            .iter_enumerated()
            .filter(|it| it.1.range.start == offset);
        names.filter_map(|(name, _)| self.linker.node(file, name)).collect()
    }

    fn add_name(&mut self, Occurrence { file, name: id }: Occurrence) -> Result<()> {
        let (files, index) = (&self.linker.files, self.linker.files.index(file));
        let name = &index[id];
        let is_link = index.links.iter().any(|it| it.alias == id || it.source == id);
        let is_inert = is_link || !matches!(name.role, Role::Write | Role::Call | Role::Read);
        if name.role == Role::Type {
            self.check_type(file, name.range, "typeof");
        }
        if self.add(file, name.range.start)? || is_inert {
            return Ok(());
        }
        let why = match name.form {
            Form::Tag => "has it as a tag, which gives it its props as one object",
            _ => AS_A_VALUE,
        };
        self.obstacle.get_or_insert_with(|| in_the_way(files, file, name.range, why));
        Ok(())
    }

    /// `typeof f` and `A['f']` are the type of other functions too, whose parameters would not follow.
    fn check_type(&mut self, file: FileId, range: Range, sign: &str) {
        let files = &self.linker.files;
        let is_path = |it: char| it.is_alphanumeric() || "_$.".contains(it);
        let before = files.text(file)[..range.start as usize]
            .trim_end_matches(is_path)
            .trim_end_matches([' ', '\'', '"']);
        let outer = before.strip_suffix(sign).map(|it| it.trim_end_matches(is_path));
        if outer.is_some_and(|it| !it.ends_with("ReturnType<") && !it.ends_with("InstanceType<")) {
            self.obstacle.get_or_insert_with(|| {
                in_the_way(files, file, range, "uses its type, for code that would not follow")
            });
        }
    }

    fn add_member(&mut self, member: &Member<'_>) -> Result<()> {
        member.require_no_doubts()?;
        if let Some(it) = member.in_templates.first() {
            return Err(SignatureError::InTheWay {
                place: it.place.clone(),
                reason: IN_A_TEMPLATE.into(),
            }
            .into());
        }
        for spot in &member.uses {
            let variable = spot.value.as_ref().map_or(spot.range, |it| it.1);
            let is_variable = spot.value.is_some() || matches!(spot.kind, Kind::Shorthand { .. });
            let nodes =
                if is_variable { self.nodes_at(spot.file, variable.start) } else { Vec::new() };
            let is_followed = !nodes.is_empty();
            self.fresh.extend(nodes);
            let before = member.files.text(spot.file)[..spot.range.start as usize]
                .trim_end_matches(['\'', '"']);
            if spot.kind == Kind::String {
                self.check_type(spot.file, spot.range, "[");
            }
            let is_inert =
                spot.kind == Kind::Doc || spot.kind == Kind::String && !before.ends_with(", ");
            if !(self.add(spot.file, spot.range.start)? || is_followed || is_inert) {
                self.obstacle.get_or_insert_with(|| {
                    in_the_way(member.files, spot.file, spot.range, AS_A_VALUE)
                });
            }
        }
        Ok(())
    }

    /// Refuses an export that something may call without naming it.
    fn check_reach(&mut self, search: &mut Search<'_>, nodes: &BTreeSet<Node>) -> Result<()> {
        let (linker, files) = (self.linker, &self.linker.files);
        for exposure in exposures(search, nodes) {
            let suspect = exposure
                .suspects(search)
                .into_iter()
                .chain(exposure.receivers.iter().copied())
                .next()
                .map(|at| (at.file, search.name(at).range));
            if let Some((file, range)) = suspect.or(exposure.spelt_as_key(search).map(|it| it[0])) {
                return Err(in_the_way(
                    files,
                    file,
                    range,
                    "may call it through a module that is used as a whole",
                ));
            }
            let entry = exposure
                .containers
                .iter()
                .map(|it| files.path(it.file))
                .find(|it| files.project.is_public_entry(it));
            let definition = linker.definitions(exposure.definer, &exposure.text).next();
            if let Some((entry, (file, name, _))) =
                entry.zip(definition).filter(|_| self.findings.is_empty())
            {
                let reason = format!(
                    "The package exports `{}` from {entry}, so its users may break.",
                    exposure.text
                );
                self.findings.push(
                    findings::PUBLIC_API
                        .at(files.place(file, files.index(file)[name].range), reason),
                );
            }
        }
        for node in nodes {
            let Node::Member(container, name) = node else { continue };
            let path = files.path(container.file);
            let may_import = |it: &TemplateUse| {
                files
                    .workspace
                    .read_whole(&it.place.file)
                    .is_ok_and(|text| text.contains("import "))
            };
            if let Some(it) = in_templates(files.workspace, name)
                .into_iter()
                .find(|it| it.is_call && may_import(it))
            {
                return Err(SignatureError::InTheWay {
                    place: it.place,
                    reason: IN_A_TEMPLATE.into(),
                }
                .into());
            }
            let importers = files.importers_of(path);
            if container.owner.is_none()
                && crate::unused::is_for_a_framework(files, path)
                && importers.is_empty()
            {
                return Err(in_the_way(
                    files,
                    container.file,
                    Range::default(),
                    "is loaded by a framework, which calls its exports",
                ));
            }
            let may_call = |file: &FileId| {
                [MAIN, "default"].contains(&&**name)
                    || words(files.text(*file)).any(|it| it == &**name)
            };
            for file in importers.into_iter().filter(may_call) {
                self.file(file)?;
                // `require('./f')(1)`, and `use(require('./f'))`.
                let index = files.index(file);
                let own = index.requests.iter_enumerated().filter(|it| {
                    *name == *MAIN && *files.target(file, it.0) == Resolved::Own(path.clone())
                });
                for (id, request) in own {
                    self.add(file, request.range.start)?;
                    if let Some(leak) = index.leaks.iter().find(|it| {
                        it.value == Value::Module(id) && it.range.contains(request.range)
                    }) {
                        return Err(in_the_way(files, file, leak.range, AS_A_VALUE));
                    }
                }
            }
        }
        Ok(())
    }
}
