//! What a tool's own edits can add to a file, besides imports.
//!
//! ```js
//! const { jest } = import.meta;
//! ```

use super::Emitter;
use crate::esm::tools::c8::has_thresholds;

impl Emitter<'_> {
    /// Puts a statement between the imports and the rest.
    pub fn add_to_prelude(&mut self, code: &str) {
        self.block.prelude.push(self.statement(code));
    }

    /// Puts a function there. No test runs all of it, so it is kept out of coverage that is enforced.
    pub fn add_function(&mut self, code: &str) {
        let newline = self.style.newline;
        let hint = self.coverage_tool().map(|tool| match tool {
            "istanbul" => format!("/* istanbul ignore next */{newline}"),
            _ => format!("/* {tool} ignore next {} */{newline}", code.lines().count()),
        });
        self.block.prelude.push([newline, &hint.unwrap_or_default(), code].concat());
    }

    /// TypeScript is counted by the same tool as before, so its own hints tell which that is.
    fn coverage_tool(&self) -> Option<&'static str> {
        let survey = self.plan.survey;
        let jest = survey.toolchain(self.id).jest.as_ref().filter(|it| it.has_thresholds);
        let mut of_nyc = survey.coverage.iter().filter(|it| it.package == self.module.package);
        let is_hinted = |tool: &&str| self.source.text.contains(&format!("{tool} ignore"));
        jest.map(|it| if it.counts_with_v8 { "c8" } else { "istanbul" })
            .or_else(|| ["v8", "c8", "istanbul"].into_iter().find(is_hinted))
            .or_else(|| of_nyc.any(has_thresholds).then_some("istanbul"))
            .filter(|_| self.module.language.is_typescript())
    }

    /// `name`, with a number if anything in the file has that name.
    pub fn unique_name(&mut self, name: &str) -> String {
        self.scope.unique(&[name])
    }
}
