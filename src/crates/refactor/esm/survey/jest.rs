//! Jest has its own loader. It cannot `require` an ES module, and `jest.mock` does not apply to one.

use regraft_js::modules::facts::{MockCall, SiteKind};
use regraft_js::modules::{Format, Module, ModuleId, Target};
use rustc_hash::FxHashSet;

use super::Survey;
use super::mentions::requires_anything;
use crate::esm::findings::Code;

impl Survey<'_> {
    pub(super) fn follow_jest(&mut self) {
        let graph = self.graph;
        for (package, toolchain) in graph.packages.iter().zip(&self.toolchains) {
            let hooks = toolchain
                .jest_hooks()
                .into_iter()
                .flat_map(|word| word.modules(graph, &package.folder));
            for id in self.reach(hooks) {
                self.roles[id].stay(
                    Code::ToolConfig,
                    0,
                    "Jest loads it with `require`, and may compile it to CommonJS first.",
                );
            }
        }
        let uses_jest = |id: &ModuleId| self.toolchain(*id).jest.is_some();
        let is_setup = |id: ModuleId| {
            graph.module(id).facts.uses_global("jest")
                || self.toolchain(id).is_jest_setup(&graph.module(id).path)
        };
        // Other files among the tests may well be programs, which run on plain Node.
        let is_suite = |id: ModuleId| {
            let module = graph.module(id);
            let has_name = [".test.", ".spec.", "__tests__/", "__mocks__/"]
                .iter()
                .any(|mark| module.path.as_str().contains(mark));
            has_name || (self.role(id).is_test && module.facts.traits.registers_tests)
        };
        let tests: Vec<_> =
            graph.ids().filter(uses_jest).filter(|id| is_suite(*id) || is_setup(*id)).collect();
        let mut reached = self.reach(tests.iter().copied());
        let is_reached: FxHashSet<_> = reached.iter().copied().collect();
        // With no computed `require` under Jest, a path that a test names is for a child process.
        if !reached.iter().any(|id| computes_requires(graph.module(*id))) {
            self.blind_loads.retain(|(from, _)| !is_reached.contains(from));
        }
        let blind: Vec<_> = self
            .blind_loads
            .iter()
            .filter(|(from, _)| is_reached.contains(from))
            .map(|(_, to)| *to)
            .collect();
        reached.extend(self.reach(blind));
        for &id in &reached {
            self.role_mut(id).runs_under_jest = true;
        }
        for id in tests {
            self.role_mut(id).pinned = true;
        }
        for id in reached {
            let module = graph.module(id);
            if let Some(why) = self.toolchain(id).jest.as_ref().and_then(|jest| jest.obstacle) {
                self.role_mut(id).stay(Code::JestSetup, 0, why);
            }
            if module.format == Format::CommonJs
                && (module.is_compiled() || module.path.extension() == "jsx")
                && !self.role(id).indifferent
            {
                self.role_mut(id).stay(Code::Compiled, 0, "Jest compiles it to CommonJS.");
            }
            let is_package_mock =
                module.path.as_str().contains("__mocks__/") && self.mocked_by(id).is_none();
            if is_package_mock {
                self.role_mut(id).stay(
                    Code::JestMock,
                    0,
                    "Jest loads the mock of a package with `require`.",
                );
                self.patch_package_mocked_by(id);
            }
            for (_, site, target) in module.sites() {
                if let SiteKind::Mock(call) = &site.kind {
                    self.follow_mock(id, call, target);
                }
            }
        }
    }

    /// The module beside the `__mocks__` folder that holds `mock`.
    fn mocked_by(&self, mock: ModuleId) -> Option<ModuleId> {
        let path = &self.graph.module(mock).path;
        self.graph
            .id_of(&path.parent().parent().child(path.file_name()))
            .filter(|_| path.parent().file_name() == "__mocks__")
    }

    /// The file in `__mocks__` that stands in for a module.
    pub fn manual_mock(&self, id: ModuleId) -> Option<ModuleId> {
        let path = &self.graph.module(id).path;
        self.graph.id_of(&path.parent().child("__mocks__").child(path.file_name()))
    }

    fn patch_package_mocked_by(&mut self, mock: ModuleId) {
        let path = &self.graph.module(mock).path;
        let name =
            path.as_str().rsplit("__mocks__/").next().unwrap_or_default().trim_end_matches(".js");
        let sites = self.graph.modules.iter().flat_map(|module| module.sites());
        if let Some((.., target)) =
            sites.into_iter().find(|(_, site, _)| site.specifier.fixed() == Some(name))
        {
            self.mocked_packages.push(target.clone());
            self.patched.push(target.clone());
        }
    }

    fn follow_mock(&mut self, id: ModuleId, call: &MockCall, target: &Target) {
        let graph = self.graph;
        let is_test_file = self.role(id).is_test
            && graph.module(id).referrers.is_empty()
            && !self.toolchain(id).is_jest_setup(&graph.module(id).path);
        let is_plain =
            call.method == "mock" && call.statement.is_some() && !call.has_options && is_test_file;
        if !is_test_file && call.method == "mock" {
            // Its mocks are set as it loads, which is too late for the imports beside its own.
            let importers: Vec<_> =
                graph.module(id).referrers.iter().map(|(from, _)| *from).chain([id]).collect();
            for importer in importers {
                self.role_mut(importer).stay(
                    Code::JestMock,
                    0,
                    format!("{} sets mocks for other files.", graph.module(id).path),
                );
            }
        }
        if matches!(&*call.method, "disableAutomock" | "deepUnmock")
            || (call.method == "mock" && call.statement.is_none())
        {
            self.role_mut(id).stay(
                Code::JestMock,
                call.method_range.start,
                "Babel moves this call up, which it cannot do in an ES module.",
            );
        }
        match target {
            Target::Module(mocked) => {
                self.role_mut(*mocked).mocked = true;
                if let Some(manual) = self.manual_mock(*mocked) {
                    self.role_mut(*mocked).pinned = true;
                    self.role_mut(manual).pinned = true;
                }
                if !is_plain
                    || call.factory.as_ref().is_some_and(|factory| factory.result.is_none())
                {
                    let reason = format!(
                        "{} uses `jest.{}` on it in a way that has no ES module form.",
                        graph.module(id).path,
                        call.method
                    );
                    self.role_mut(*mocked).stay(Code::JestMock, 0, reason);
                }
            }
            Target::Computed if call.method == "mock" || call.method == "enableAutomock" => {
                for covered in self.reach([id]) {
                    self.role_mut(covered).stay(
                        Code::JestMock,
                        0,
                        format!("{} may mock it.", graph.module(id).path),
                    );
                }
            }
            Target::Computed => {}
            _ if call.method.starts_with("require") => {}
            _ => {
                self.patched.push(target.clone());
                if !is_plain || !matches!(target, Target::Builtin(_)) {
                    self.mocked_packages.push(target.clone());
                }
            }
        }
    }
}

fn computes_requires(module: &Module) -> bool {
    requires_anything(module)
        || module
            .facts
            .sites
            .iter()
            .any(|site| site.kind.loads() && site.specifier.fixed().is_none())
}
