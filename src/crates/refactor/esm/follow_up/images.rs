//! A Dockerfile goes on copying all that its scripts need.
//!
//! ```dockerfile
//! COPY package.json ./              # new, since it now says "type": "module"
//! COPY server.js .eslintrc.cjs ./   # follows a rename
//! ```

use regraft_base::edit::Range;
use regraft_js::project::Format;
use regraft_js::project::script::Word;
use regraft_js::syntax::Style;

use super::FollowUp;
use crate::esm::runtimes::images::{Dockerfile, Source};

impl FollowUp<'_> {
    pub(super) fn update_dockerfiles(&mut self) {
        let graph = self.plan.graph;
        for file in Dockerfile::all(graph) {
            for gap in &file.gaps {
                let is_needed = self.new_format(&graph.package(gap.package).folder)
                    == Some(Format::Module)
                    && gap.modules.iter().any(|id| {
                        self.plan.converts(*id) && !self.plan.survey.is_shipped_as_commonjs(*id)
                    });
                if let Some(line) = gap.remedy.as_ref().filter(|_| is_needed) {
                    let newline = Style::of_layout(file.text).newline;
                    self.edits.replace(
                        file.path,
                        Range::empty(gap.place.end),
                        format!("{newline}{line}"),
                    );
                }
            }
            for source in file.sources.iter().filter(|it| it.can_follow && it.folder.is_none()) {
                if let Some(new) = self.renamed_source(file.text, source) {
                    self.edits.replace(file.path, source.argument.range(), new);
                }
            }
        }
    }

    fn renamed_source(&self, text: &str, source: &Source<'_>) -> Option<String> {
        let old = source.argument.text;
        let id = source.modules.iter().find(|id| self.renamed.contains_key(id))?;
        let word = Word::whole(old, "");
        if word.is_glob() {
            return word.widened();
        }
        let new = format!("{}.{}", old.rsplit_once('.')?.0, self.renamed[id].extension());
        let is_quoted = text[..source.argument.offset as usize].ends_with('"');
        let separator = if is_quoted { "\", \"" } else { " " };
        Some(if self.plan.layout.stand_ins.contains(id) {
            format!("{old}{separator}{new}")
        } else {
            new
        })
    }
}
