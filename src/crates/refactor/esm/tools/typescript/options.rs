//! The options that each compilation needs once its files convert.
//!
//! ```jsonc
//! { "module": "commonjs" }   // { "module": "nodenext", "target": "es5", "esModuleInterop": true }
//! ```

use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::Language;
use regraft_js::tools::typescript::{Compilation, FOLLOWS_BUNDLERS, effective};

use crate::esm::construct::Construct;
use crate::esm::follow_up::FollowUp;

/// Each may set the defaults of those after it.
const NAMES: [&str; 5] =
    ["module", "moduleResolution", "target", "esModuleInterop", "moduleDetection"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Course {
    /// None of its TypeScript converts.
    Untouched,
    /// It goes on reading and writing modules as it did.
    Keeps,
    /// It takes Node's rules.
    Switches,
}

impl Course {
    pub fn of(follow_up: &FollowUp<'_>, compilation: &Compilation) -> Self {
        let plan = follow_up.plan;
        let converts = |id: &ModuleId| {
            let module = plan.graph.module(*id);
            plan.converts(*id)
                && module.language.is_typescript()
                && follow_up.outcomes[module.package].converts_typescript
        };
        if !compilation.files.iter().any(converts) {
            Self::Untouched
        } else if plan.survey.keeps_options(compilation) {
            Self::Keeps
        } else {
            Self::Switches
        }
    }
}

/// The options to set, given those that it would have otherwise.
pub fn changes(
    follow_up: &FollowUp<'_>,
    compilation: &Compilation,
    written: &dyn Fn(&str) -> Option<String>,
) -> Vec<(&'static str, String)> {
    let course = Course::of(follow_up, compilation);
    let mut changes: Vec<(&str, String)> = Vec::new();
    for name in NAMES {
        let now = |name: &str| {
            changes.iter().find(|it| it.0 == name).map(|it| it.1.clone()).or_else(|| written(name))
        };
        let Some(wanted) = wanted(follow_up, compilation, course, name) else { continue };
        // A runner that compiles to CommonJS would lose what `nodenext` implies.
        let is_implied =
            name != "esModuleInterop" || compilation.effective(name).as_ref() == Some(&wanted);
        let found = if is_implied { effective(name, compilation.version, &now) } else { now(name) };
        if found.as_ref() != Some(&wanted) {
            changes.push((name, wanted));
        }
    }
    changes
}

/// `None` if any value will do.
fn wanted(
    follow_up: &FollowUp<'_>,
    compilation: &Compilation,
    course: Course,
    name: &str,
) -> Option<String> {
    let (survey, files) = (follow_up.plan.survey, || compilation.files.iter().copied());
    let is_for_node = compilation.follows_package_type();
    let imports_json =
        || files().any(|id| follow_up.constructs[id].contains(&Construct::JsonImport));
    let value = match (course, name) {
        (Course::Switches, "module" | "moduleResolution") if !is_for_node => "nodenext",
        // Before 5.2 this went with `node16`, and then `type` had no effect.
        (Course::Switches, "moduleResolution") if compilation.effective(name)? == "node" => {
            "node16"
        }
        (Course::Switches, "module")
            if compilation.effective(name)? == "node16" && imports_json() =>
        {
            "nodenext"
        }
        (Course::Keeps, "module") if is_for_node && compilation.emits => "commonjs",
        (Course::Keeps, "moduleResolution") if is_for_node && compilation.emits => {
            if compilation.version >= FOLLOWS_BUNDLERS { "bundler" } else { "node" }
        }
        (Course::Switches | Course::Keeps, "esModuleInterop") => "true",
        (Course::Switches, "moduleDetection")
            if !is_for_node && files().any(|id| declares_globals(survey.graph.module(id))) =>
        {
            "legacy"
        }
        (_, "moduleDetection") => return None,
        _ => return compilation.effective(name),
    };
    Some(value.to_owned())
}

/// With no `import` or `export`, the types of a file are global. `nodenext` would make it a module.
fn declares_globals(module: &Module) -> bool {
    let starts = ["declare ", "interface ", "namespace ", "type "];
    module.language == Language::TypeScript
        && !module.facts.has_module_syntax
        && module.text.content.lines().any(|line| starts.iter().any(|it| line.starts_with(it)))
}
