//! Says once what becoming ESM-only means for the users of a published package.
//!
//! ```js
//! const parse = require('the-package');   // Works on Node 20.19, and fails in Jest.
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_base::wording::count;
use regraft_js::project::PackageId;

use super::FollowUp;
use crate::esm::findings::Remark;
use crate::esm::plan::require_view::RequireView;
use crate::esm::target::Feature;

pub const REQUIRE_CONSUMERS: Code = Code {
    name: "require-consumers",
    level: Level::Review,
    meaning: "**A published package becomes ESM-only.** The reason lists who can no longer \
              `require` it",
    next_step: "Release this as a major version.",
};

pub const PUBLIC_FILES: Code = Code {
    name: "public-files",
    level: Level::Note,
    meaning: "A published package with no `exports` map has deep paths, each of which keeps [three \
              views](migration.md#exports)",
    next_step: "For plainer exports, mark the package private, give it an exports map, or pass \
                --esm-only.",
};

impl FollowUp<'_> {
    pub(super) fn report_on_consumers(&mut self, id: PackageId, manifest: &RelPath) {
        let outcome = self.outcomes[id];
        if outcome.deep_paths > 0 {
            let reason = format!(
                "The package is published with no `exports` map, so what `import` and `require` gave is kept for {} besides its entry.",
                count(outcome.deep_paths, "file")
            );
            self.report(manifest, Remark::new(&PUBLIC_FILES, 0, reason));
        }
        if outcome.converts_public_files {
            self.report(manifest, Remark::new(&REQUIRE_CONSUMERS, 0, self.who_breaks(id)));
        }
    }

    fn who_breaks(&self, id: PackageId) -> String {
        let (plan, survey) = (self.plan, self.plan.survey);
        if survey.esm_only {
            return "`require` of this package now gives a namespace, or fails on an older Node."
                .to_owned();
        }
        if !survey.targets[id].has(Feature::RequireEsm) {
            return format!(
                "Node {} cannot `require` an ES module, so whoever requires this package there will break.",
                survey.targets[id]
            );
        }
        let mut reason = "The package becomes ESM-only. Node 20.19 and 22.12 can still `require` it; Jest, an \
                          older Node and TypeScript with `module: node16` cannot, and esbuild and Rollup may give \
                          the namespace."
            .to_owned();
        if self.outcomes[id].converts_typescript {
            reason += " A default import from an ES module no longer gives all the exports.";
        }
        let is_lost = |module: &_| plan.shape(*module).require_view == RequireView::Lost;
        if let lost @ 1.. = survey.modules_of(id).filter(is_lost).count() {
            reason += &format!(
                " `require` gives the value as `.default` for {}.",
                count(lost, "deep path")
            );
        }
        reason
    }
}
