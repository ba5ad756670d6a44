//! Files that are written with `import`, and that TypeScript or Babel has been turning into CommonJS.
//!
//! They convert together or not at all: the compiler's output takes its format from the package.

use oxc_index::{IndexVec, index_vec};
use regraft_js::modules::facts::{Site, SiteKind, SymbolKind};
use regraft_js::modules::{ModuleId, PackageId, Rules, Target, is_relative};
use regraft_js::syntax::Language;

use super::links::{Link, Provider};
use super::loads::Load;
use super::order::Timeline;
use super::{Fate, Plan};
use crate::esm::findings::{Code, Remark};
use crate::esm::survey::toolchain::Tsconfig;

/// The first TypeScript with `nodenext`, and the first with import attributes.
const NODE_NEXT: (u32, u32) = (4, 7);
const IMPORT_ATTRIBUTES: (u32, u32) = (5, 3);

impl Plan<'_> {
    pub(super) fn decide_import(
        &self,
        id: ModuleId,
        site: &Site,
        target: &Target,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let module = self.graph.module(id);
        let impossible =
            |code, reason: String| Load::Impossible(Remark::new(code, site.range.start, reason));
        let specifier = site.specifier.fixed().unwrap_or_default();
        let is_types_only = self.survey.role(id).indifferent
            || (module.language != Language::JavaScript && !site.is_needed_at_runtime());
        // The compiler's rules find a dependency's declarations, where Node's find its code.
        let at_runtime = match target {
            Target::Foreign(_) => &self.graph.target(self.graph.resolver.resolve(
                &module.path,
                specifier,
                Rules::Require,
            )),
            _ => target,
        };
        let link = match (self.link(id, site, at_runtime), target) {
            (Ok(link), _) => link,
            (Err(_), Target::Module(own)) if is_types_only => Link::new(None, Provider::Own(*own)),
            (Err(_), _) if is_types_only => {
                Link::new(Some(specifier.to_owned()), Provider::Default)
            }
            // Styles and images are the bundler's business.
            (Err(_), Target::Asset(path))
                if path.extension() != "json" && is_relative(specifier) =>
            {
                Link::new(None, Provider::Default)
            }
            (Err(remark), _) => return Load::Impossible(remark),
        };
        if let Some(reason) =
            target.module().and_then(|own| self.why_compiled_import_matters(id, site, own))
        {
            return impossible(Code::Compiled, reason);
        }
        if is_types_only {
            return Load::Static(link);
        }
        match &link.provider {
            Provider::Json if !self.survey.toolchain(id).typescript_has(IMPORT_ATTRIBUTES) => {
                return impossible(
                    Code::Compiled,
                    "TypeScript before 5.3 cannot import JSON in an ES module.".into(),
                );
            }
            Provider::Namespace(file) => {
                let names = file.names(&self.graph.resolver);
                let import = site.import().into_iter();
                let is_equals = matches!(site.kind, SiteKind::ImportEquals(_));
                let wanted = import.flat_map(|import| {
                    import.names.iter().chain(import.default.iter().filter(|_| !is_equals))
                });
                if let Some(name) = wanted
                    .filter(|name| name.used_as_value && name.symbol.is_some())
                    .find(|name| !names.has(&name.name))
                {
                    return impossible(
                        Code::DualPackage,
                        format!(
                            "The ES module entry of {specifier:?} does not export `{}`.",
                            name.name
                        ),
                    );
                }
            }
            Provider::Own(own)
                if self.graph.module(*own).is_compiled()
                    && !self.converts(*own)
                    && !self.survey.role(*own).indifferent =>
            {
                return impossible(
                    Code::Compiled,
                    format!(
                        "It imports {}, which is still compiled to CommonJS.",
                        self.graph.module(*own).path
                    ),
                );
            }
            _ => {}
        }
        // Babel moves imports to the top as Node does. TypeScript leaves them where they are.
        let Some(reason) =
            module.language.is_typescript().then(|| timeline.obstacle(site, at_runtime)).flatten()
        else {
            return Load::Static(link);
        };
        let has_types = site.import().is_some_and(|import| {
            import.is_export || import.all_names().any(|name| name.used_as_type)
        });
        let allows_await = self.survey.toolchain(id).tsconfigs.iter().all(|config| {
            config.option("target").is_none_or(|target| {
                !matches!(&*target, "es3" | "es5" | "es6" | "es2015" | "es2016")
            })
        });
        if !has_types && allows_await && self.can_await(id, site, at_runtime, timeline) {
            return Load::Awaited(link);
        }
        impossible(Code::LoadOrder, reason)
    }

    /// What the file does with an import of its own project that only CommonJS output allows.
    fn why_compiled_import_matters(
        &self,
        id: ModuleId,
        site: &Site,
        target: ModuleId,
    ) -> Option<String> {
        let import = site
            .import()
            .filter(|import| !import.type_only && !self.survey.role(id).indifferent)?;
        let (module, other) = (self.graph.module(id), self.graph.module(target));
        let is_namespace =
            import.namespace.is_some() || matches!(site.kind, SiteKind::ImportEquals(_));
        let has_named_exports = other.is_compiled() && other.facts.exports.assignment.is_none();
        if is_namespace && has_named_exports && (site.usage.written || site.usage.may_be_stubbed) {
            return Some(format!(
                "It may replace an export of {}, which an ES module does not allow.",
                other.path
            ));
        }
        let emits_metadata = |config: &Tsconfig| {
            config.options.get("emitDecoratorMetadata").is_some_and(|it| it == true)
        };
        let is_only_a_type = |name: &str| {
            !other
                .facts
                .symbols
                .iter()
                .any(|it| it.top_level && it.name == name && it.kind == SymbolKind::Class)
                && !other
                    .facts
                    .sites
                    .iter()
                    .any(|site| site.import().is_some_and(|import| import.is_export))
        };
        let mut read = import
            .all_names()
            .filter(|name| module.facts.traits.metadata_types.contains(&name.local));
        let class = read.find(|name| name.name == "default" || !is_only_a_type(&name.name))?;
        let is_at_risk = self.survey.toolchain(id).tsconfigs.iter().any(emits_metadata)
            && self.survey.reach([target]).contains(&id);
        is_at_risk.then(|| format!("Decorator metadata reads `{}` as the file loads, which throws in a cycle of ES modules.", class.local))
    }

    /// A compiler turns `import()` into `require`, which completes a path as `import()` does not.
    pub(super) fn decide_dynamic_import(&self, id: ModuleId, site: &Site) -> Load {
        let module = self.graph.module(id);
        let is_kept =
            |config: &Tsconfig| config.option("module").is_some_and(|it| it.starts_with("node"));
        let is_rewritten = module.language.is_typescript()
            && !self.survey.toolchain(id).tsconfigs.iter().any(is_kept);
        let has_extension = site
            .argument
            .of(&module.text.content)
            .trim_end_matches(['\'', '"', '`', ')'])
            .ends_with("js");
        if !is_rewritten || has_extension || site.specifier.fixed().is_some() {
            return Load::AsIs;
        }
        let reason = "This computed `import()` compiles to `require`, which finds files that Node's own `import()` does not.";
        Load::Impossible(Remark::new(Code::Compiled, site.range.start, reason))
    }

    pub(super) fn keep_what_cannot_be_compiled(&mut self) {
        let (graph, survey) = (self.graph, self.survey);
        let is_source = |id: &ModuleId| {
            let (module, role) = (graph.module(*id), survey.role(*id));
            module.is_compiled()
                && module.language != Language::Declarations
                && !role.indifferent
                && module.path.extension() != "cts"
        };
        let mut blockers: IndexVec<PackageId, Option<String>> =
            index_vec![None; graph.packages.len()];
        for id in graph.ids().filter(is_source) {
            let (module, toolchain) = (graph.module(id), survey.toolchain(id));
            let is_typescript = module.language.is_typescript();
            let committed =
                toolchain.output_folders.iter().find(|folder| !graph.inside(folder).is_empty());
            let why = if is_typescript && !toolchain.typescript_has(NODE_NEXT) {
                "TypeScript before 4.7 cannot emit ES modules for Node".to_owned()
            } else if let (true, Some(folder)) = (is_typescript, committed) {
                format!(
                    "its CommonJS output is committed in {folder}; remove or ignore that folder first"
                )
            } else if matches!(self.fates[id], Fate::NotSelected) {
                "a package's compiled files can only convert all at once".to_owned()
            } else if !self.converts(id) && !survey.role(id).frozen && !self.can_stay_alone(id) {
                format!(
                    "{} has to stay, and a package's compiled files can only convert all at once",
                    module.path
                )
            } else {
                continue;
            };
            blockers[module.package].get_or_insert(why);
        }
        for id in graph.ids() {
            let module = graph.module(id);
            if let (true, Some(why)) = (is_source(&id), &blockers[module.package]) {
                self.keep(id, || {
                    Remark::new(
                        Code::Compiled,
                        0,
                        format!("It is compiled to CommonJS, and {why}."),
                    )
                });
            }
        }
        // Only a hook or a bundler can load such a file, and it would not see an import.
        for id in graph.ids().filter(|id| !graph.module(*id).is_compiled()) {
            let mut targets = graph.module(id).targets.iter().filter_map(Target::module);
            if let Some(target) =
                targets.find(|target| is_source(target) && !self.converts(*target))
            {
                self.keep(id, || {
                    Remark::new(
                        Code::Compiled,
                        0,
                        format!(
                            "It requires {}, which is compiled to CommonJS.",
                            graph.module(target).path
                        ),
                    )
                });
            }
        }
    }

    /// As `.cts`, a program that needs none of the others is no obstacle to them.
    fn can_stay_alone(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        module.path.extension() == "ts"
            && !self.survey.role(id).pinned
            && module.referrers.is_empty()
            && module.targets.iter().all(|it| !matches!(it, Target::Module(_) | Target::Computed))
    }
}
