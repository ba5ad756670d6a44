//! Which files run in Jest's sandbox, and whether it runs them as ES modules or compiles them.
//!
//! ```js
//! const app = require('../app');   // In a test: app.js, and all that it loads, run in the sandbox.
//! ```

use std::cell::LazyCell;
use std::collections::BTreeMap;

use regraft_base::edit::{Code, Level};
use regraft_js::facts::SiteKind;
use regraft_js::graph::{Habits, Module, ModuleId, Target};
use regraft_js::project::{Format, PackageId};
use regraft_js::tools::jest::{self, Ability, Jest, Modules, Plugin, RUNNER, Role};

use super::calls::calls;
use super::commands::Launches;
use super::compiled::{self, Supply};
use super::{mapper, mocks, order, settings, typescript};
use crate::esm::constraints::{Constraint, Constraints, OwnLoader, Reason};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::rules::computed_requires::requires_anything;
use crate::esm::rules::outside_loaders::loads_folders;
use crate::esm::survey::{Survey, names_any};

pub const JEST_SETUP: Code = Code {
    name: "jest-setup",
    level: Level::Left,
    meaning: "Jest runs it, and cannot be switched to ES modules: it is older than 26.6, has \
              `automock` or settings that cannot be read, or is started where no flag can be added",
    next_step: "Deal with what the reason names, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[JEST_SETUP]);

const NO_TYPE: &str = "tsc would give other types to the `jest` of an ES module";

/// A file that loads one of these is another runner's test.
const OTHER_RUNNERS: &[&str] = &["@playwright/test", "ava", "node:test", "tap", "tape", "vitest"];

/// The files that one package's Jest runs.
pub struct Sandbox<'a> {
    pub survey: &'a Survey<'a>,
    pub jest: &'a Jest,
    pub files: Vec<ModuleId>,
    /// Babel turns them back into CommonJS.
    pub compiles: bool,
}

/// `None` for a file that Jest does not run.
pub fn jest_of<'a>(
    survey: &'a Survey<'_>,
    constraints: &Constraints,
    id: ModuleId,
) -> Option<&'a Jest> {
    constraints.loader(id).filter(|loader| loader.name == RUNNER.name)?;
    survey.toolchain(id).jest.as_ref()
}

pub fn is_compiled(constraints: &Constraints, id: ModuleId) -> bool {
    constraints.loader(id).is_some_and(|loader| loader.compiles)
}

/// One for each package that has it.
pub fn each_jest<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = &'a Jest> {
    let toolchains = survey.toolchains.iter_enumerated();
    toolchains.filter_map(|(id, toolchain)| toolchain.jest.as_ref().filter(|it| it.owner == id))
}

/// A test itself, and no helper or setup file, whose mocks would apply to other files too.
pub fn is_suite(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    module.referrers.is_empty() && !is_setup(survey, id) && !is_manual_mock(module)
}

pub fn is_setup(survey: &Survey<'_>, id: ModuleId) -> bool {
    let mut named = survey.toolchain(id).jest.iter().flat_map(|jest| &jest.named);
    named.any(|it| it.role == Role::Setup && it.path == survey.graph.module(id).path)
}

pub fn is_manual_mock(module: &Module) -> bool {
    module.path.as_str().contains("__mocks__/")
}

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    out.virtual_modules.push(RUNNER.own_module);
    let mut starts: BTreeMap<PackageId, Vec<ModuleId>> = BTreeMap::new();
    for (id, module) in survey.modules() {
        let Some(jest) = &survey.toolchain(id).jest else { continue };
        let is_found = is_found(survey, id) && !survey.is_loaded_by_jest(id);
        if is_found {
            out.add(id, Constraint::KeepPath, "Jest finds it by its name");
        }
        if is_found || module.facts.uses_global("jest") {
            starts.entry(jest.owner).or_default().push(id);
        }
    }
    let launches = LazyCell::new(|| Launches::of(survey));
    for jest in each_jest(survey) {
        let Some(mut starts) = starts.remove(&jest.owner) else { continue };
        let named =
            jest.named.iter().filter(|it| matches!(it.role, Role::Setup | Role::Serializer));
        starts.extend(named.filter_map(|it| survey.graph.id_of(&it.path)));
        let files = loaded_by(survey, jest, starts, out);
        let mut sandbox = Sandbox { survey, jest, files, compiles: false };
        let has_typescript = typescript::applies(&sandbox, &launches);
        let choice =
            if has_typescript { Ok(true) } else { sandbox.choose_to_compile(&launches, out) };
        sandbox.compiles = choice == Ok(true);
        sandbox.describe_loader(has_typescript, out);
        let choice = match has_typescript {
            true => typescript::constrain(&sandbox, launches.has_flag, out),
            false => choice.map(|_| sandbox.constrain_javascript(out)),
        };
        if let Err(why) = choice {
            let remark = Remark::new(&JEST_SETUP, 0, format!("Jest runs it, and {why}."));
            sandbox.files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
            continue;
        }
        mocks::constrain(&sandbox, out);
        order::constrain(&sandbox, out);
    }
}

/// Whether Jest picks it up as a test or a manual mock. Other files among the tests may well be
/// programs, which run on plain Node.
pub fn is_found(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    let facts = &module.facts;
    let is_test = jest::is_found_by_path(&module.path)
        || (facts.traits.registers_tests && (survey.is_test(id) || facts.uses_global("expect")));
    is_test && !names_any(module, OTHER_RUNNERS) && !facts.uses_global("cy")
}

fn loaded_by(
    survey: &Survey<'_>,
    jest: &Jest,
    starts: Vec<ModuleId>,
    out: &mut Constraints,
) -> Vec<ModuleId> {
    let mut loaded = reach(survey, starts, out);
    find_unseen_loads(survey, &loaded, out);
    let mut followed = 0;
    while followed < loaded.len() {
        let mut more = Vec::new();
        for &id in &loaded[followed..] {
            let is_typescript = survey.graph.module(id).language.is_typescript();
            let follow = if is_typescript { typescript::follow } else { mapper::follow };
            more.extend(follow(survey, jest, id, out));
            more.extend(out.unseen_loads(id));
        }
        followed = loaded.len();
        loaded = reach(survey, loaded.into_iter().chain(more), out);
    }
    loaded
}

/// A program that is only resolved, as in `spawn(node, [require.resolve('../bin/cli')])`, runs on plain Node.
fn reach(
    survey: &Survey<'_>,
    starts: impl IntoIterator<Item = ModuleId>,
    out: &Constraints,
) -> Vec<ModuleId> {
    survey.reach_by(starts, |module, site, target| {
        site.kind != SiteKind::Resolve
            || !out.has(target, Constraint::Program)
            || requires_anything(module)
    })
}

/// Sorts out what the sandbox's own `require` may be asked for, without the path being seen.
fn find_unseen_loads(survey: &Survey<'_>, files: &[ModuleId], out: &mut Constraints) {
    let graph = survey.graph;
    let computes_requires = |id: &ModuleId| {
        let module = graph.module(*id);
        let mut sites = module.facts.sites.iter();
        requires_anything(module)
            || sites.any(|it| it.kind.loads() && it.specifier.fixed().is_none())
    };
    let loads_anything = |target: &Target| matches!(target, Target::Foreign(it) if it.tree().own_habits.contains(Habits::LOADS_ANYTHING));
    if let Some(&from) =
        files.iter().find(|id| graph.module(**id).targets.iter().any(loads_folders))
    {
        // Such a package may go by a convention, as `config` does with the folder of that name.
        let package = graph.module(from).package;
        for id in survey.modules_of(package).filter(|id| graph.module(*id).referrers.is_empty()) {
            let path = survey.path_in_package(id);
            if out.has(id, Constraint::RequiredUnseen)
                && path.contains('/')
                && !survey.is_loaded_by_jest(id)
            {
                let why = Reason::by(&graph.module(from).path, "may have a package load it");
                out.add_unseen_load(from, id, why);
            }
        }
    } else if !files.iter().any(computes_requires) {
        // Nothing could `require` a path that such a file names, so that is for a child process.
        let files =
            files.iter().filter(|id| !graph.module(**id).targets.iter().any(loads_anything));
        files.for_each(|id| out.clear_unseen_loads(*id));
    }
}

impl<'a> Sandbox<'a> {
    pub fn modules(&self) -> impl Iterator<Item = (ModuleId, &'a Module)> {
        self.files.iter().map(|id| (*id, self.survey.graph.module(*id)))
    }

    /// Running ES modules as they are is closest to what Node does, and so comes first.
    /// Fails with the reason why neither way will do.
    fn choose_to_compile(
        &self,
        launches: &Launches,
        out: &mut Constraints,
    ) -> Result<bool, String> {
        let jest = self.jest;
        if let Some(doubt) = &jest.doubt {
            return Err(doubt.clone());
        }
        if jest.automocks {
            return Err("its `automock` only works with CommonJS".into());
        }
        let supply = compiled::supply(self.survey.graph, jest, Plugin::Commonjs);
        let obstacle = self.why_not_native(launches);
        if supply == Supply::Unusable || launches.has_flag {
            return obstacle.map_or(Ok(false), Err);
        }
        let has_imports = |(_, module): (_, &Module)| {
            module.facts.has_module_syntax && !module.language.is_typescript()
        };
        let obstacle = obstacle
            .or_else(|| self.why_mocks_cannot_wait(out))
            .or_else(|| self.why_jest_cannot_be_declared(out))
            .or_else(|| self.typed_users_of_jest().next().map(|_| NO_TYPE.to_owned()));
        if obstacle.is_none()
            && !(jest.babel.does(Plugin::Commonjs) && self.modules().any(has_imports))
        {
            return Ok(false);
        }
        compiled::ask_for_plugins(self, out);
        obstacle.filter(|_| supply != Supply::Ready).map_or(Ok(true), Err)
    }

    fn why_not_native(&self, launches: &Launches) -> Option<String> {
        if self.jest.babel.modules == Modules::Compiled || self.jest.babel.does(Plugin::ImportMeta)
        {
            Some("Babel compiles it to CommonJS".to_owned())
        } else if !self.jest.has(Ability::EsModules) {
            Some("cannot run ES modules before 26.6".to_owned())
        } else {
            launches.why_no_flag(self.survey, self.jest.owner)
        }
    }

    /// A test that sets mocks has to import with `await`, and would otherwise hold all that it loads.
    fn why_mocks_cannot_wait(&self, out: &Constraints) -> Option<String> {
        let mut mockers =
            self.modules().filter(|(_, module)| calls(module).any(|it| it.replaces()));
        mockers.find_map(|(id, module)| {
            let why = out.objection_to(id, Construct::TopLevelAwait)?;
            Some(format!(
                "the mocks of {} would need a top-level `await`, where {why}",
                module.path
            ))
        })
    }

    fn why_jest_cannot_be_declared(&self, out: &Constraints) -> Option<String> {
        let mut users = self.modules().filter(|(_, module)| module.facts.uses_global("jest"));
        users.find_map(|(id, module)| {
            let why = out.objection_to(id, Construct::RunnerVariable)?;
            Some(format!("{} would have to declare `jest`, where {why}", module.path))
        })
    }

    /// The files that tsc checks, and in which `jest` has the types of `@types/jest`.
    fn typed_users_of_jest(&self) -> impl Iterator<Item = ModuleId> {
        let checked = self.survey.js_checks.runs.iter().flat_map(|run| &run.checked);
        checked.copied().filter(|id| {
            let module = self.survey.graph.module(*id);
            let jest = self.survey.toolchain(*id).jest.as_ref();
            module.facts.uses_global("jest") && jest.is_some_and(|it| it.owner == self.jest.owner)
        })
    }

    fn constrain_javascript(&self, out: &mut Constraints) {
        if self.compiles {
            compiled::constrain(self, out);
            settings::keep_hooks(self.survey, self.jest, out);
        } else {
            let remark = Remark::new(&JEST_SETUP, 0, format!("Jest runs it, and {NO_TYPE}."));
            self.typed_users_of_jest().for_each(|id| out.stay_commonjs(id, remark.clone()));
        }
    }

    fn describe_loader(&self, has_typescript: bool, out: &mut Constraints) {
        let Self { jest, compiles, .. } = *self;
        let loader = OwnLoader { name: RUNNER.name, resets_modules: jest.resets_modules, compiles };
        let compares_classes = self.modules().any(|(_, module)| {
            let marks = [
                "toStrictEqual",
                "instanceof Array",
                "instanceof Object",
                "InstanceOf(Array",
                "InstanceOf(Object",
            ];
            marks.iter().any(|mark| module.text.content.contains(mark))
        });
        let limits = [
            (
                Construct::JsonImport,
                compares_classes && !compiles,
                "Jest would make its objects with another `Object` than the tests have",
            ),
            (
                Construct::JsonImport,
                !jest.parses_attributes && !has_typescript,
                "Jest's Babel cannot parse that",
            ),
            (
                Construct::MetaDirname,
                !compiles && !jest.has(Ability::MetaDirname),
                "Jest lacks it before 30",
            ),
            (Construct::MetaMain, true, "Jest does not set it"),
            (Construct::NodePrefix, !jest.has(Ability::NodePrefix), "Jest lacks it before 27.2"),
        ];
        for (id, module) in self.modules() {
            out.set_loader(id, loader);
            for (construct, _, why) in limits.iter().filter(|(_, applies, _)| *applies) {
                out.add(id, Constraint::Without(*construct), *why);
            }
            let is_source = !self.survey.is_test(id)
                && !is_found(self.survey, id)
                && !is_setup(self.survey, id);
            if is_source
                && module.facts.uses_global("jest")
                && !compiles
                && !mocks::uses_meta_jest(jest, out, id)
            {
                let why = "It looks for `jest`, and could not import that outside the tests.";
                out.stay_commonjs(id, Remark::new(&JEST_SETUP, 0, why));
            }
            let is_plain = !module.language.is_typescript() && !module.facts.has_jsx;
            let is_transformed = (module.is_compiled()
                && !(has_typescript || (compiles && is_plain)))
                || (module.format == Format::CommonJs && module.path.extension() == "jsx");
            if is_transformed && !out.has(id, Constraint::AnyFormat) {
                out.stay_commonjs(id, Remark::new(&COMPILED, 0, "Jest compiles it to CommonJS."));
            }
        }
    }
}
