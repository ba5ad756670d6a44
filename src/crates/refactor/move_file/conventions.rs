//! Files that a framework or a tool finds by where they lie, so that no path can follow them.
//!
//! ```text
//! src/routes/a/+page.svelte -> src/routes/b/+page.svelte     still a page
//! src/routes/a/+page.svelte -> src/lib/Page.svelte           refused
//! ```

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_js::components::camel_case;
use regraft_js::project::module_stem;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::index::MAIN;
use regraft_js::syntax::Language;
use rustc_hash::FxHashSet;

use super::frameworks::{Patterns, depends_on, patterns_in};
use super::moves::Moves;
use super::{MoveError, parameters};
use crate::auto_imports::is_used_bare;

/// What an endpoint of Astro exports.
const METHODS: [&str; 8] = ["ALL", "DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"];

/// Nuxt imports the exports of these wherever they are used.
static SCANNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:app/|src/)?(?:composables|utils)/[^/]*\.js$|^(server|shared)/utils/.*\.js$")
        .expect("it is valid")
});
static SETTINGS_ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#" (?:-c|--config)[ =]([^\s"]+)"#).expect("it is valid"));

pub(super) fn check(files: &Files<'_>, moves: &Moves) -> Result<(), MoveError> {
    // What lies in a folder that moves whole keeps its place there, so only those above it count.
    for folder in moves.from.ancestors().filter_map(RelPath::new) {
        let moved = || {
            moves.files.iter().map(|(from, to)| {
                let (old, new) = (comparable(from, &folder), comparable(to, &folder));
                Moved { files, moves, from, to, old, new, folder: &folder }
            })
        };
        moved().try_for_each(|it| it.check_settings())?;
        for patterns in patterns_in(files, &folder) {
            let roots = OnceCell::new();
            moved().try_for_each(|it| it.check_framework(&patterns, &roots))?;
        }
    }
    Ok(())
}

/// The path in `folder` as the patterns have it. Empty if it lies elsewhere.
fn comparable(path: &RelPath, folder: &RelPath) -> String {
    let is_script = matches!(path.extension(), "jsx" | "ts" | "tsx")
        && Language::of(path) != Some(Language::Declarations);
    let path = if is_script { path.with_extension("js") } else { path.clone() };
    path.below(folder).unwrap_or_default().to_owned()
}

/// What a framework takes `path` for: the captures of `place`, but for the root.
fn role<'p>(place: &Regex, path: &'p str) -> Option<Vec<Option<&'p str>>> {
    let captures = place.captures(path)?;
    let unnamed = captures.iter().zip(place.capture_names()).skip(1).filter(|it| it.1.is_none());
    Some(unnamed.map(|(it, _)| it.map(|it| it.as_str())).collect())
}

/// `None` if `place` does not match, or has no choice of root.
fn is_below_root(place: &Regex, path: &str) -> Option<bool> {
    let has_choice = place.capture_names().any(|it| it == Some("root"));
    Some(place.captures(path).filter(|_| has_choice)?.name("root").is_some())
}

/// Each answer of [`is_below_root`] among a framework's files after the move. It takes a pass over all files.
type Roots = OnceCell<FxHashSet<bool>>;

/// One file's move, seen from a folder above it that may be an application's.
struct Moved<'a> {
    files: &'a Files<'a>,
    moves: &'a Moves,
    from: &'a RelPath,
    to: &'a RelPath,
    folder: &'a RelPath,
    old: String,
    new: String,
}

impl Moved<'_> {
    fn lost_by(&self, finder: &'static str) -> MoveError {
        MoveError::FoundByPlace { from: self.from.clone(), to: self.to.clone(), finder }
    }

    /// `vite.config.ts` may go only if a script passes it to its tool, since that script follows.
    fn check_settings(&self) -> Result<(), MoveError> {
        let stem = module_stem(&self.old);
        let tool = stem.strip_suffix(".config").filter(|it| !it.contains(['/', '.']));
        let Some((tool, file)) = tool.zip(self.files.id(self.from)) else { return Ok(()) };
        let Ok(manifest) = self.files.workspace.read(&self.folder.child("package.json")) else {
            return Ok(());
        };
        let mut passed = SETTINGS_ARGUMENT.captures_iter(&manifest.content);
        let is_found = (depends_on(self.files, self.folder, tool) || !self.files.is_imported(file))
            && !passed.any(|it| self.folder.join(&it[1]).as_ref() == Some(self.from));
        if is_found && stem != module_stem(&self.new) {
            Err(self.lost_by("a tool"))
        } else {
            Ok(())
        }
    }

    fn check_framework(&self, patterns: &Patterns, roots: &Roots) -> Result<(), MoveError> {
        let name = patterns.framework.name;
        let mut folders = self.from.ancestors().filter_map(RelPath::new);
        let takes_a_folder = folders.any(|it| {
            it.is_within(&self.moves.from)
                && it.below(self.folder).is_some_and(|it| patterns.folders.is_match(it))
        });
        let place = patterns.places.iter().find(|it| it.is_match(&self.old));
        let place = place.filter(|_| !self.is_bystander(name));
        if takes_a_folder
            || place.is_some_and(|it| self.leaves(it) || self.splits_the_root(it, patterns, roots))
            || name == "Nuxt" && self.loses_an_auto_import()
        {
            return Err(self.lost_by(name));
        }
        place.map_or(Ok(()), |_| parameters::check(self.files, self.from, &self.old, &self.new))
    }

    /// A test or a helper that lies among the pages.
    fn is_bystander(&self, framework: &str) -> bool {
        let is_route = |file| {
            let index = self.files.index(file);
            let exports = |name: &&str| index.members.contains_key(&(None, (*name).into()));
            ["default", MAIN].iter().any(exports)
                || framework == "Astro" && (METHODS.iter().any(exports) || !index.stars.is_empty())
        };
        let is_helper = |file| self.files.is_imported(file) && !is_route(file);
        let is_among_pages = self.old.trim_start_matches("src/").starts_with("pages/");
        [".spec.", ".test.", "__tests__/"].iter().any(|it| self.old.contains(it))
            || is_among_pages
                && self.old.ends_with(".js")
                && self.files.id(self.from).is_some_and(is_helper)
    }

    fn leaves(&self, place: &Regex) -> bool {
        role(place, &self.old).is_some_and(|old| Some(old) != role(place, &self.new))
    }

    /// Next.js reads `src/app` only if there is no `app`, and its other files only beside that.
    fn splits_the_root(&self, place: &Regex, patterns: &Patterns, roots: &Roots) -> bool {
        let find_roots = || {
            let paths =
                self.files.workspace.files().map(|it| comparable(self.moves.file(it), self.folder));
            paths
                .flat_map(|path| {
                    patterns.places.iter().filter_map(move |it| is_below_root(it, &path))
                })
                .collect()
        };
        is_below_root(place, &self.old).is_some_and(|old| {
            Some(old) != is_below_root(place, &self.new)
                && roots.get_or_init(find_roots).contains(&old)
        })
    }

    fn loses_an_auto_import(&self) -> bool {
        let Some(file) = self.files.id(self.from).filter(|_| SCANNED.is_match(&self.old)) else {
            return false;
        };
        // Nuxt imports the default export of `use-cart.ts` as `useCart`.
        let (leaves, name) = (self.leaves(&SCANNED), camel_case(self.from.stem()));
        self.files.index(file).members.keys().any(|(_, export)| {
            if *export == MAIN || export == "default" {
                (leaves || name != camel_case(self.to.stem()))
                    && is_used_bare(self.files, &name.as_str().into())
            } else {
                leaves && is_used_bare(self.files, export)
            }
        })
    }
}
