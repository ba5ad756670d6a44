//! A compiler turns `import()` into `require`, which completes a path as `import()` does not.
//!
//! ```ts
//! await import(`./plugins/${name}`);   // await import(`./plugins/${name}.js`);
//! await import(file);                  // await importModule(file), which finds it as `require` does
//! ```

use regraft_js::facts::{Site, SiteKind, Specifier};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::is_relative;
use regraft_js::syntax::Language;
use regraft_js::syntax::names::words;

use super::Plan;
use super::links::COMPUTED_REQUIRE;
use super::loads::Load;
use crate::esm::findings::Remark;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::target::Feature;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completion {
    /// Each file that it may name lacks this.
    Ending(&'static str),
    /// It names the project's own files, which `require.resolve` finds.
    Resolved,
    /// It may name anything, so it goes on being a `require`.
    Required,
}

impl Plan<'_> {
    pub(super) fn decide_dynamic_import(&self, id: ModuleId, site: &Site, target: &Target) -> Load {
        let remark = |code, reason| Remark::new(code, site.range.start, reason);
        let has_one_value =
            |target: ModuleId| self.graph.module(target).facts.exports.assignment.is_some();
        if target.module().is_some_and(has_one_value)
            && site.usage.names.iter().any(|name| name != "default")
        {
            let reason = "It takes names from a file with `export =`, of which `import()` would give only a default.";
            return Load::Impossible(remark(&COMPILED, reason));
        }
        match self.completion(id, site) {
            None | Some(Completion::Ending(_)) => Load::AsIs,
            Some(Completion::Required)
                if self.has_vitest(id) || !self.survey.target(id).has(Feature::RequireEsm) =>
            {
                Load::Impossible(remark(
                    &COMPILED,
                    "This computed `import()` compiles to `require`, which finds files that Node's own `import()` does not.",
                ))
            }
            Some(_) => Load::Bridged(remark(
                &COMPUTED_REQUIRE,
                "This computed `import()` was compiled to `require`, and goes on finding files as that does.",
            )),
        }
    }

    /// What a computed `import()` needs to go on finding its file, if anything.
    pub fn completion(&self, id: ModuleId, site: &Site) -> Option<Completion> {
        let (module, compilations) = (self.graph.module(id), &self.graph.compilations);
        let (SiteKind::DynamicImport, Specifier::Computed { prefix }) =
            (&site.kind, &site.specifier)
        else {
            return None;
        };
        let mut configs = compilations.of(id).chain(compilations.nearest(id));
        let is_kept =
            configs.any(|it| it.option("module").is_some_and(|it| it.starts_with("node")));
        let tail = written_tail(site.argument.of(&module.text.content));
        let is_complete = [".js", ".mjs", ".cjs"].iter().any(|it| tail.ends_with(it));
        if !module.language.is_typescript() || is_kept || is_complete || !self.runs_as_module(id) {
            return None;
        }
        // The names in a listing have their extension, or have had it cut off.
        let lists_files = words(&module.text.content)
            .any(|it| it.starts_with("readdir") || it.starts_with("glob") && it != "global");
        let is_own = (is_relative(prefix) || lists_files) && !tail.ends_with(".json");
        Some(
            if is_own
                && !lists_files
                && let Some(ending) = self.common_ending(module, prefix, tail)
            {
                Completion::Ending(ending)
            } else if is_own && !self.is_still_compiled(id) {
                Completion::Resolved
            } else {
                Completion::Required
            },
        )
    }

    /// What all the sources lack that one name between `prefix` and `tail` leads to.
    fn common_ending(&self, module: &Module, prefix: &str, tail: &str) -> Option<&'static str> {
        let (folder, start) = prefix.rsplit_once('/')?;
        let folder = module.path.parent().join(folder)?;
        let fits = |path: &str| {
            let name = path.strip_prefix(start).and_then(|it| it.strip_suffix(tail));
            name.is_some_and(|name| !name.contains('/') && name != "index")
        };
        let files = self
            .survey
            .starting_with(&module.path.parent(), prefix)
            .map(|id| self.graph.module(id));
        let mut endings =
            files.filter(|it| it.language != Language::Declarations).filter_map(|file| {
                let (path, extension) = file.path.below(&folder)?.rsplit_once('.')?;
                let ending = match path.strip_suffix("/index") {
                    _ if fits(path) => ".js",
                    Some(inner) if fits(inner) => "/index.js",
                    _ => return None,
                };
                Some(matches!(extension, "ts" | "tsx").then_some(ending))
            });
        let first = endings.next()?;
        first.filter(|_| endings.all(|ending| ending == first))
    }
}

/// The text that a template, a sum or a call of `join` is sure to end with.
fn written_tail(argument: &str) -> &str {
    let argument = argument.trim_end_matches(')');
    let Some(text) = argument.strip_suffix(['`', '"', '\'']) else { return "" };
    text.rsplit(['`', '"', '\'', '}']).next().unwrap_or_default()
}
