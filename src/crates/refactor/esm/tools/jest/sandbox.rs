//! Which files run in Jest's sandbox, and whether it runs them as ES modules or compiles them.
//!
//! ```js
//! const app = require('../app');   // In a test: app.js, and all that it loads, run in the sandbox.
//! ```

use std::cell::LazyCell;
use std::collections::BTreeMap;

use regraft_base::edit::{Code, Level};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::{Format, PackageId};
use regraft_js::tools::jest::{self, Ability, Jest, Modules, RUNNER, Role};

use super::commands::Launches;
use super::{mapper, mocks, order};
use crate::esm::constraints::{Constraint, Constraints, OwnLoader};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::rules::computed_requires::requires_anything;
use crate::esm::survey::{Survey, names_any};

pub const JEST_SETUP: Code = Code {
    name: "jest-setup",
    level: Level::Left,
    meaning: "Jest runs it, and cannot be switched to ES modules: it is older than 26.6, has \
              `automock` or settings that cannot be read, or is started where no flag can be added",
    next_step: "Deal with what the reason names, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[JEST_SETUP]);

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
        let choice = sandbox.choose_to_compile(&launches);
        sandbox.compiles = choice == Ok(true);
        sandbox.describe_loader(out);
        match choice {
            Ok(_) => {
                mocks::constrain(&sandbox, out);
                order::constrain(&sandbox, out);
            }
            Err(why) => {
                let remark = Remark::new(&JEST_SETUP, 0, format!("Jest runs it, and {why}."));
                sandbox.files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
            }
        }
    }
}

/// Whether Jest picks it up as a test or a manual mock. Other files among the tests may well be
/// programs, which run on plain Node.
fn is_found(survey: &Survey<'_>, id: ModuleId) -> bool {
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
    let mut loaded = survey.reach(starts);
    let computes_requires = |id: &ModuleId| {
        let module = survey.graph.module(*id);
        let mut sites = module.facts.sites.iter();
        requires_anything(module)
            || sites.any(|it| it.kind.loads() && it.specifier.fixed().is_none())
    };
    if !loaded.iter().any(computes_requires) {
        // Nothing in the sandbox could `require` a path that a test names, so that is for a child process.
        loaded.iter().for_each(|id| out.clear_unseen_loads(*id));
    }
    let mut followed = 0;
    while followed < loaded.len() {
        let mut more = Vec::new();
        for &id in &loaded[followed..] {
            more.extend(mapper::follow(survey, jest, id, out));
            more.extend(out.unseen_loads(id));
        }
        followed = loaded.len();
        loaded = survey.reach(loaded.into_iter().chain(more));
    }
    loaded
}

impl<'a> Sandbox<'a> {
    pub fn modules(&self) -> impl Iterator<Item = (ModuleId, &'a Module)> {
        self.files.iter().map(|id| (*id, self.survey.graph.module(*id)))
    }

    /// Running ES modules as they are is closest to what Node does, and so comes first.
    /// Fails with the reason why neither way will do.
    fn choose_to_compile(&self, launches: &Launches) -> Result<bool, String> {
        let jest = self.jest;
        if let Some(doubt) = &jest.doubt {
            return Err(doubt.clone());
        }
        if jest.automocks {
            return Err("its `automock` only works with CommonJS".into());
        }
        let obstacle = if jest.modules == Modules::Compiled {
            Some("Babel compiles it to CommonJS".to_owned())
        } else if !jest.has(Ability::EsModules) {
            Some("cannot run ES modules before 26.6".to_owned())
        } else {
            launches.why_no_flag(self.survey, jest.owner)
        };
        let can_compile = jest.modules != Modules::Kept && !launches.has_flag;
        let has_imports = |(_, module): (_, &Module)| {
            module.facts.has_module_syntax && !module.language.is_typescript()
        };
        match obstacle {
            Some(why) if !can_compile => Err(why),
            Some(_) => Ok(true),
            None => Ok(can_compile && self.modules().any(has_imports)),
        }
    }

    fn describe_loader(&self, out: &mut Constraints) {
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
            (Construct::ImportMeta, compiles, "Jest compiles it to CommonJS"),
            (Construct::TopLevelAwait, compiles, "Jest compiles it to CommonJS"),
            (
                Construct::DynamicImport,
                jest.modules == Modules::Compiled,
                "Jest's Babel may leave `import()` as it is",
            ),
            (Construct::JsonImport, !jest.parses_attributes, "Jest's Babel cannot parse that"),
            (Construct::MetaDirname, !jest.has(Ability::MetaDirname), "Jest lacks it before 30"),
            (Construct::MetaMain, true, "Jest does not set it"),
            (Construct::NodePrefix, !jest.has(Ability::NodePrefix), "Jest lacks it before 27.2"),
        ];
        for (id, module) in self.modules() {
            out.set_loader(id, loader);
            for (construct, _, why) in limits.iter().filter(|(_, applies, _)| *applies) {
                out.add(id, Constraint::Without(*construct), *why);
            }
            let is_plain = !module.language.is_typescript() && !module.facts.has_jsx;
            let is_transformed = (module.is_compiled() && !(compiles && is_plain))
                || (module.format == Format::CommonJs && module.path.extension() == "jsx");
            if is_transformed && !out.has(id, Constraint::AnyFormat) {
                out.stay_commonjs(id, Remark::new(&COMPILED, 0, "Jest compiles it to CommonJS."));
            }
        }
    }
}
