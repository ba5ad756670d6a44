//! The rules of the migration, one in each file. Most look at facts and add constraints,
//! and the last few look at the plan.

use regraft_base::edit::Code;
use regraft_js::graph::ModuleId;

use super::constraints::Constraints;
use super::findings::Remark;
use super::plan::Plan;
use super::survey::Survey;
use super::tools::TOOLS;

macro_rules! rules {
    ($($rule:ident,)*) => {
        $(pub mod $rule;)*
        const RULES: &[Rule] = &[$($rule::RULE),*];
    };
}

// The rules on facts run in this order, and each sees only what those above it have added. Of a
// file's reasons to stay, the most urgent is reported, and the earliest among equals.
rules! {
    // What kind of file it is. Each of these skips a file that already `stays`.
    json_data,
    yarn_pnp,
    generated,
    fixtures,
    tool_configs,
    broken_tsconfig,
    bundled_typescript,
    browser_scripts,

    // Whether it can be edited or renamed at all.
    unparsed,
    broken_manifest,
    type_files,
    other_extensions,
    pinned_node,

    // Who loads it, besides a `require` with a fixed path.
    package_entries,
    deep_paths,
    manifest_commands,
    command_files,
    pm2,
    conventional_folders,
    deployed_copies,
    script_tags,
    components,
    symlinks,
    unseen_folders,
    written_scripts,
    named_paths,
    fixed_specifiers,
    computed_requires,
    outside_loaders,
    built_files,
    ignored_scripts,
    failed_checks,
    unimported_exports,
    unnamed_programs,

    // What it does that an ES module cannot.
    umd,
    no_equivalent,
    require_main,
    start_up,
    late_exports,
    require_cache,
    stubbing_loaders,
    require_hooks,
    silent_writes,
    caller_paths,
    patched_modules,
    dependencies,
    optional_packages,
    node_types,
    required_typescript,
    only_compiled,

    // These look at the plan, in each of its rounds.
    compiled_together,
    reloading_tests,
    required_on_old_node,
    imported_names,
    bundled_commonjs,
    retried_require,
    replaced_exports,
    tick_order,
    cycles,
    no_source,
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// Those that its file declares.
    pub codes: &'static [Code],
    pub check: Check,
}

#[derive(Clone, Copy)]
pub enum Check {
    Facts(fn(&Survey<'_>, &mut Constraints)),
    File(fn(&Plan<'_>, ModuleId) -> Option<Remark>),
    Plan(Stage, fn(&mut Plan<'_>)),
}

/// A point in each round of planning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Only [`Plan::converts`] is up to date.
    Start,
    /// [`Plan::load`] is too, and the files that a remaining `require` needs as CommonJS are kept.
    Loads,
    /// [`Plan::shape`] is too.
    Shapes,
    /// Nothing else would change, so a file that converts now has no other reason to stay.
    Settled,
}

impl Rule {
    /// A rule that goes by the code alone, as most do. It runs once, before anything is decided.
    pub const fn on_facts(check: fn(&Survey<'_>, &mut Constraints)) -> Self {
        Self { codes: &[], check: Check::Facts(check) }
    }

    /// A rule that may keep one file, once it is decided how that file would load its targets.
    pub const fn on_file(check: fn(&Plan<'_>, ModuleId) -> Option<Remark>) -> Self {
        Self { codes: &[], check: Check::File(check) }
    }

    /// A rule about several files of the plan, which calls [`Plan::stay_commonjs`].
    pub const fn on_plan(stage: Stage, check: fn(&mut Plan<'_>)) -> Self {
        Self { codes: &[], check: Check::Plan(stage, check) }
    }

    /// Puts the codes that its file declares in the manual.
    pub const fn with_codes(self, codes: &'static [Code]) -> Self {
        Self { codes, ..self }
    }
}

/// These, and then the rules of the user's tools.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().chain(TOOLS.iter().flat_map(|tool| tool.rules))
}

/// Runs every rule that goes by the code alone.
pub fn constrain(survey: &Survey<'_>) -> Constraints {
    let first = apply(survey, Constraints::new(survey.graph));
    // The tools come last, and what they say is only ever compiled bears on the rules before them.
    first.only_compiled(survey.graph).map_or(first, |known| apply(survey, known))
}

fn apply(survey: &Survey<'_>, mut constraints: Constraints) -> Constraints {
    for rule in all() {
        if let Check::Facts(check) = rule.check {
            check(survey, &mut constraints);
        }
    }
    constraints
}
