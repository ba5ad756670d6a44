//! Questions about one state of a workspace.
//!
//! The server is never shown a secret: a message such as `Type '"hunter2"' is not a number` would
//! give it away.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};

use rayon::prelude::*;
use regraft_base::edit::{Range, RelPath};
use regraft_base::error::Result;
use regraft_base::secrets::{blank_file, is_credential};
use regraft_base::workspace::{Kind, Text, Workspace};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::connection::{Connection, uri};
use super::{State, TypeError, settings};
use crate::components::{self, Component, is_component};
use crate::project::{Project, module_stem};
use crate::syntax::Language;

/// An open file keeps its project loaded, and has to be kept up to date.
const MAX_KEPT_OPEN: usize = 500;
/// By default it makes warnings of `noUnusedLocals` and the like, which fail a build all the same.
const WARNING: u8 = 2;

pub struct Server {
    pub connection: Connection,
    /// The texts that it has in the place of the disk's.
    open: FxHashMap<PathBuf, Arc<str>>,
    /// The files on disk, as they were when it last heard of them.
    known: FxHashMap<PathBuf, Arc<str>>,
    version: u32,
}

pub struct Session<'a> {
    state: MutexGuard<'a, State>,
    workspace: &'a Workspace,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Own(RelPath, Range),
    /// In a file that git ignores, such as a sibling package's built declarations.
    Built,
    /// In a dependency, or in TypeScript's own library.
    Installed,
}

#[derive(Deserialize)]
struct Span {
    start: Point,
    end: Point,
}

#[derive(Deserialize)]
struct Point {
    line: usize,
    character: u32,
}

#[derive(Deserialize)]
struct Found {
    uri: String,
    range: Span,
}

#[derive(Deserialize)]
struct Diagnostics {
    items: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Diagnostic {
    range: Span,
    severity: u8,
    code: u32,
    message: String,
}

impl Server {
    pub fn new(connection: Connection) -> Self {
        Self { connection, open: FxHashMap::default(), known: FxHashMap::default(), version: 0 }
    }

    fn show(&mut self, path: PathBuf, text: Arc<str>) -> Result<()> {
        self.version += 1;
        let language = match path.extension().and_then(|it| it.to_str()) {
            Some("json") => "json",
            Some("tsx") => "typescriptreact",
            Some("ts" | "cts" | "mts") => "typescript",
            _ => "javascriptreact",
        };
        let (uri, version) = (uri(&path), self.version);
        match self.open.insert(path, text.clone()) {
            Some(old) if old == text => {}
            Some(_) => {
                let change = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": *text }] });
                self.connection.tell("textDocument/didChange", change)?;
            }
            None => {
                let document = json!({ "uri": uri, "languageId": language, "version": version, "text": *text });
                self.connection
                    .tell("textDocument/didOpen", json!({ "textDocument": document }))?;
            }
        }
        Ok(())
    }

    fn tell_changes_on_disk(&mut self, now: FxHashMap<PathBuf, Arc<str>>) -> Result<()> {
        let [created, changed, deleted] = [1, 2, 3];
        let present = now.iter().filter_map(|(path, text)| match self.known.get(path) {
            Some(old) => (!Arc::ptr_eq(old, text) && old != text).then_some((path, changed)),
            None => Some((path, created)),
        });
        let gone = self
            .known
            .keys()
            .filter(|it| !now.contains_key(*it))
            .map(|it| (it, if it.exists() { changed } else { deleted }));
        let changes: Vec<_> = present
            .chain(gone)
            .map(|(path, kind)| json!({ "uri": uri(path), "type": kind }))
            .collect();
        if self.version > 0 && !changes.is_empty() {
            self.connection
                .tell("workspace/didChangeWatchedFiles", json!({ "changes": changes }))?;
        }
        self.known = now;
        Ok(())
    }
}

fn is_read(path: &RelPath) -> bool {
    Language::of(path).is_some() || path.extension() == "json"
}

/// The text of a file as the server may see it.
fn shown(workspace: &Workspace, path: &RelPath) -> Option<Arc<str>> {
    let blanked = |text: &Text| match blank_file(path, &text.content) {
        Cow::Owned(blanked) => Some(Arc::<str>::from(blanked)),
        Cow::Borrowed(_) => None,
    };
    let blanked = workspace.analysis(path, path, blanked).ok()?;
    Some(Option::clone(&blanked).unwrap_or(workspace.read(path).ok()?.content.clone()))
}

/// The server cannot be told that a file is gone while the disk has it. An empty `a.ts` would hide
/// the `a/index.ts` that has taken its place.
fn stand_in(project: &Project, gone: &RelPath) -> String {
    let heir = project.probe(&gone.parent().child(module_stem(gone.file_name())));
    match heir.filter(|_| Language::of(gone).is_some()) {
        Some(heir) => {
            let way = json!(heir.with_extension("js").relative_to(&gone.parent()));
            format!("export * from {way}; export {{ default }} from {way};")
        }
        None => String::new(),
    }
}

impl<'a> Session<'a> {
    pub(super) fn new(state: MutexGuard<'a, State>, workspace: &'a Arc<Workspace>) -> Result<Self> {
        let (project, absolute) =
            (Project::of(workspace), |path: &RelPath| workspace.root().join(path.as_str()));
        let entries = workspace
            .entries()
            .par_iter()
            .filter(|(path, kind)| matches!(kind, Kind::File | Kind::IgnoredFile) && is_read(path));
        let texts: Vec<_> = entries
            .map(|(path, _)| {
                let text = if is_credential(path) { None } else { shown(workspace, path) }
                    .unwrap_or_default();
                let is_plain = workspace.is_as_on_disk(path)
                    && workspace.read(path).is_ok_and(|it| Arc::ptr_eq(&it.content, &text));
                (absolute(path), text, is_plain)
            })
            .collect();
        let (plain, other): (Vec<_>, Vec<_>) = texts.into_iter().partition(|it| it.2);
        let on_disk: FxHashMap<_, _> =
            plain.into_iter().map(|(path, text, _)| (path, text)).collect();
        let removed = workspace
            .removed()
            .iter()
            .filter(|it| is_read(it))
            .map(|it| (absolute(it), stand_in(&project, it)));
        let made_up =
            removed.chain(settings::overlays(&project)).map(|(path, text)| (path, text.into()));
        let mut wanted: FxHashMap<_, _> =
            other.into_iter().map(|(path, text, _)| (path, text)).chain(made_up).collect();

        let mut this = Self { state, workspace };
        let server = this.server();
        let keeps = server.open.len() <= MAX_KEPT_OPEN;
        for path in
            Vec::from_iter(server.open.keys().filter(|it| !wanted.contains_key(*it)).cloned())
        {
            match on_disk.get(&path).filter(|_| keeps) {
                Some(text) => drop(wanted.insert(path, text.clone())),
                None => {
                    server.open.remove(&path);
                    server.connection.tell(
                        "textDocument/didClose",
                        json!({ "textDocument": { "uri": uri(&path) } }),
                    )?;
                }
            }
        }
        server.tell_changes_on_disk(on_disk)?;
        // Settings go first, so that no project is loaded without them.
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_cached_key(|(path, _)| {
            (path.extension().is_none_or(|it| it != "json"), path.clone())
        });
        wanted.into_iter().try_for_each(|(path, text)| server.show(path, text))?;
        Ok(this)
    }

    fn server(&mut self) -> &mut Server {
        match &mut *self.state {
            State::Running(server) => server,
            _ => unreachable!("a session has a running server"),
        }
    }

    /// The code of `a.vue` is `a.vue.ts` to the server, at the same offsets.
    fn path_of(&self, file: &RelPath) -> PathBuf {
        let is_jsx = || {
            components::language(file, self.workspace.read_whole(file).unwrap_or_default())
                == Language::Tsx
        };
        let ending = match Language::of(file) {
            Some(_) => "",
            None if !is_component(file) => ".js",
            None if is_jsx() => ".tsx",
            None => ".ts",
        };
        self.workspace.root().join(format!("{file}{ending}"))
    }

    /// Loads the project that has `file`. A search for references covers those that are loaded.
    pub fn open(&mut self, file: &RelPath) -> Result<PathBuf> {
        let path = self.path_of(file);
        if !self.server().open.contains_key(&path) {
            let mut text = shown(self.workspace, file).unwrap_or_default();
            if is_component(file) {
                text = Component::read_leniently(file, &text).flat(&text).into();
            }
            self.server().show(path.clone(), text)?;
        }
        Ok(path)
    }

    pub fn definitions(&mut self, file: &RelPath, offset: u32) -> Result<Vec<Location>> {
        self.locations("textDocument/definition", file, offset)
    }

    pub fn references(&mut self, file: &RelPath, offset: u32) -> Result<Vec<Location>> {
        self.locations("textDocument/references", file, offset)
    }

    pub fn errors(&mut self, file: &RelPath) -> Result<Vec<TypeError>> {
        let (path, server) = (self.open(file)?, self.server());
        let question = json!({ "textDocument": { "uri": uri(&path) } });
        let Diagnostics { items } = server.connection.ask("textDocument/diagnostic", question)?;
        let starts = LazyCell::new(|| line_starts(&server.open[&path]));
        let errors = items.into_iter().filter(|it| it.severity <= WARNING);
        Ok(errors
            .map(|it| TypeError {
                file: file.clone(),
                range: it.range.within(&starts),
                code: it.code,
                message: it.message,
            })
            .collect())
    }

    fn locations(&mut self, method: &str, file: &RelPath, offset: u32) -> Result<Vec<Location>> {
        let (path, server) = (self.open(file)?, self.server());
        let starts = line_starts(&server.open[&path]);
        let line = starts.partition_point(|start| *start <= offset) - 1;
        let found: Option<Vec<Found>> = server.connection.ask(
            method,
            json!({
                "textDocument": { "uri": uri(&path) },
                "position": { "line": line, "character": offset - starts[line] },
                "context": { "includeDeclaration": true },
            }),
        )?;
        let mut lines = FxHashMap::from_iter([(path, starts)]);
        let location = |Found { uri, range }| {
            let Some(path) = Url::parse(&uri).ok().and_then(|it| it.to_file_path().ok()) else {
                return Location::Installed;
            };
            let text = self.server().open.get(&path).cloned();
            match self.file_at(&path).zip(text) {
                Some((file, text)) => Location::Own(
                    file,
                    range.within(lines.entry(path).or_insert_with(|| line_starts(&text))),
                ),
                None if path.starts_with(self.workspace.root())
                    && !uri.contains("/node_modules/") =>
                {
                    Location::Built
                }
                None => Location::Installed,
            }
        };
        Ok(found.into_iter().flatten().map(location).collect())
    }

    fn file_at(&self, path: &Path) -> Option<RelPath> {
        let file = RelPath::new(path.strip_prefix(self.workspace.root()).ok()?.to_str()?)?;
        let real = file.parent().child(file.stem());
        [file, real].into_iter().find(|it| self.workspace.kind(it.as_str()) == Some(Kind::File))
    }
}

impl Span {
    fn within(&self, line_starts: &[u32]) -> Range {
        let offset = |at: &Point| line_starts.get(at.line).map_or(0, |start| start + at.character);
        Range::new(offset(&self.start), offset(&self.end).max(offset(&self.start)))
    }
}

/// To the protocol, a lone carriage return ends a line too.
fn line_starts(text: &str) -> Vec<u32> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes())
        .filter(|at| !text[*at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect()
}
