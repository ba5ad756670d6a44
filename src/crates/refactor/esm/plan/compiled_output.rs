//! What TypeScript does with its own files that only CommonJS output allows.
//!
//! ```ts
//! const plugin = await import(`./plugins/${name}`);   // Compiled to `require`, it needs no extension.
//! ```

use regraft_js::facts::{Site, SymbolKind};
use regraft_js::graph::ModuleId;
use regraft_js::project::Tsconfig;

use super::Plan;
use super::loads::Load;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::compiled_together::COMPILED;

impl Plan<'_> {
    /// What the file does with an import of its own project that only CommonJS output allows.
    pub(super) fn why_compiled_import_matters(
        &self,
        id: ModuleId,
        site: &Site,
        target: ModuleId,
    ) -> Option<String> {
        let import = site.import()?;
        if import.type_only || self.has(id, Constraint::AnyFormat) {
            return None;
        }
        let (module, other) = (self.graph.module(id), self.graph.module(target));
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
        let is_at_risk = self.survey.toolchain(id).typescript.configs.iter().any(emits_metadata)
            && self.survey.reach([target]).contains(&id);
        is_at_risk.then(|| format!("Decorator metadata reads `{}` as the file loads, which throws in a cycle of ES modules.", class.local))
    }

    /// A compiler turns `import()` into `require`, which completes a path as `import()` does not.
    pub(super) fn decide_dynamic_import(&self, id: ModuleId, site: &Site) -> Load {
        let module = self.graph.module(id);
        let is_kept =
            |config: &Tsconfig| config.option("module").is_some_and(|it| it.starts_with("node"));
        let is_rewritten = module.language.is_typescript()
            && !self.survey.toolchain(id).typescript.configs.iter().any(is_kept);
        let has_extension = site
            .argument
            .of(&module.text.content)
            .trim_end_matches(['\'', '"', '`', ')'])
            .ends_with("js");
        if !is_rewritten
            || self.has(id, Constraint::OnlyCompiled)
            || has_extension
            || site.specifier.fixed().is_some()
        {
            return Load::AsIs;
        }
        let reason = "This computed `import()` compiles to `require`, which finds files that Node's own `import()` does not.";
        Load::Impossible(Remark::new(&COMPILED, site.range.start, reason))
    }
}
