//! Names that a change leaves with nothing to refer to.
//!
//! ```diff
//! -const trim = (text) => text.trim();      `trim` is no longer declared
//! -basename(trim(path));
//! +dirname(trim(path));                     and `dirname` never was
//! ```

use std::collections::BTreeSet;

use javascript_globals::GLOBALS;
use memchr::memmem::Finder;
use oxc_allocator::Allocator;
use oxc_semantic::SemanticBuilder;
use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::workspace::View;

use super::link::Complaint;
use crate::components::{self, Component, is_component, is_reactive_target, is_rune};
use crate::symbols::files::find_word;
use crate::syntax::{Language, budget, require_shallow};

const ENVIRONMENTS: &[&str] = &[
    "builtin",
    "browser",
    "node",
    "worker",
    "serviceworker",
    "amd",
    "jasmine",
    "jest",
    "mocha",
    "vitest",
];
pub const UNKNOWN: &str = "is neither declared nor imported";
/// A browser has these, but a use that has lost its declaration does not mean the window's.
const EVERYDAY_WORDS: &str = "close closed confirm event external find focus history length location \
    name open opener origin parent print screen scroll self status stop top";
const OTHER_HOSTS: &[&str] = &["Bun", "Cypress", "Deno", "cy"];
/// A name that is in this many files, and a global in none, is taken for none.
const FILES_TO_ASK: usize = 20;

#[derive(Default)]
struct Names {
    free_values: BTreeSet<String>,
    free_types: BTreeSet<String>,
    declared: BTreeSet<String>,
}

impl Names {
    /// `None` if it does not parse.
    fn of(path: &RelPath, view: &View) -> Option<Self> {
        let (text, arena) = (view.read(path)?.trim_start_matches('\u{feff}'), Allocator::default());
        let kind =
            Language::of(path).unwrap_or_else(|| components::language(path, text)).source_type();
        let component = is_component(path).then(|| Component::read(path, text)).transpose().ok()?;
        let text = component.as_ref().map_or(text, |it| &it.script);
        require_shallow(text).ok()?;
        let parsed = budget::oxc::parse(&arena, text, kind).ok().filter(|it| !it.panicked)?;
        let semantic = SemanticBuilder::new()
            .with_build_nodes(path.extension() == "svelte")
            .build(&parsed.program)
            .semantic;
        let scoping = semantic.scoping();
        let declared = scoping.symbol_names().map(str::to_owned).collect();
        let mut names = Self { declared, ..Self::default() };
        for (name, references) in scoping.root_unresolved_references() {
            let is_value = references.iter().any(|it| scoping.get_reference(*it).is_value());
            let free = if is_value { &mut names.free_values } else { &mut names.free_types };
            // Svelte's `$count` is a use of `count`.
            let store =
                name.strip_prefix('$').filter(|_| path.extension() == "svelte" && !is_rune(name));
            let is_free = store
                .map_or(!is_standard(name) || is_everyday(name), |it| !names.declared.contains(it));
            let is_reactive = |reference: &_| {
                let at = semantic.reference_span(scoping.get_reference(*reference)).start;
                is_reactive_target(text, at)
            };
            if path.extension() == "svelte" && references.iter().any(is_reactive) {
                names.declared.insert(name.to_string());
                continue;
            }
            free.extend(is_free.then(|| store.unwrap_or(name).to_owned()));
        }
        Some(names)
    }
}

/// A global of the language, a browser, Node or a test runner.
pub fn is_standard(name: &str) -> bool {
    name == "arguments"
        || ENVIRONMENTS.iter().any(|it| GLOBALS.get(it).is_some_and(|all| all.contains_key(name)))
}

fn is_everyday(name: &str) -> bool {
    EVERYDAY_WORDS.split(' ').any(|it| it == name)
}

fn is_module(text: &str) -> bool {
    ["import ", "export ", "require("].iter().any(|it| text.contains(it))
}

/// Each of `[old, new]` is a file's path and the tree that has it.
pub fn complaints([(old_path, before), (path, after)]: [(&RelPath, &View); 2]) -> Vec<Complaint> {
    let Some(new) =
        Names::of(path, after).filter(|it| it.free_values.len() + it.free_types.len() > 0)
    else {
        return Vec::new();
    };
    let Some(old) =
        before.read(old_path).map_or(Some(Names::default()), |_| Names::of(old_path, before))
    else {
        return Vec::new();
    };
    let is_new =
        |name: &&String| !old.free_values.contains(*name) && !old.free_types.contains(*name);
    // Types also come from libraries that only the compiler knows.
    let types = new.free_types.iter().filter(|it| old.declared.contains(*it));
    let text = after.read(path).map_or("", |it| &**it);
    let complaint = |name: &String| {
        if old.declared.contains(name)
            && (is_everyday(name) || !is_global_elsewhere(name, path, before, after))
        {
            return Some(format!("`{name}` is still used, and no longer declared").into());
        }
        let is_announced = |line: &str| {
            line.contains(&format!("typeof {name}"))
                || (line.contains("/* global") && line.contains(&**name))
        };
        if is_everyday(name)
            || text.lines().any(is_announced)
            || is_global_elsewhere(name, path, before, after)
        {
            return None;
        }
        // A module imports what it uses, but for a bundler's constants and its host's globals.
        let is_doubt = !is_module(text)
            || !old.free_values.is_empty()
            || is_component(path)
            || !name.contains(char::is_lowercase)
            || OTHER_HOSTS.contains(&&**name)
            || GLOBALS.entries().any(|(_, all)| all.contains_key(name));
        Some(Complaint { is_doubt, ..format!("`{name}` {UNKNOWN}").into() })
    };
    new.free_values.iter().chain(types).filter(is_new).filter_map(complaint).collect()
}

/// Whether another file has used it as a global, or makes it one.
fn is_global_elsewhere(name: &str, own: &RelPath, before: &View, after: &View) -> bool {
    let finder = Finder::new(name);
    let others: Vec<_> =
        before.base().files().filter(|it| *it != own && Language::of(it).is_some()).collect();
    let text_of = |path| after.read(path).filter(|text| find_word(&finder, text).is_some());
    let holding: Vec<_> =
        others.into_par_iter().filter_map(|it| Some((it, text_of(it)?))).collect();
    let provides = |text: &str| {
        let has = |starts: &[&str], end: &str| {
            starts.iter().any(|it| text.contains(&format!("{it}{name}{end}")))
        };
        let is_ambient = text.contains("declare global") || !is_module(text);
        has(&["global.", "globalThis.", "window."], " =")
            || is_ambient
                && has(
                    &["class ", "const ", "enum ", "function ", "let ", "namespace ", "var "],
                    "",
                )
    };
    let uses = |path| Names::of(path, before).is_some_and(|it| it.free_values.contains(name));
    holding.iter().any(|(_, text)| provides(text))
        || holding.iter().take(FILES_TO_ASK).any(|it| uses(it.0))
}
