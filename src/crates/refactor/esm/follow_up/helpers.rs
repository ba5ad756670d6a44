//! The files that the migration writes for a tool to load, in the style of the code around them.
//!
//! ```js
//! const { join } = require('path');   // const {join} = require("path")
//! ```

use regraft_base::edit::RelPath;
use regraft_js::syntax::Style;

use super::FollowUp;
use crate::esm::tidy::style_of;

impl FollowUp<'_> {
    /// One that an earlier run has made is used again.
    pub fn create_helper(&mut self, path: &RelPath, text: &str) {
        let (plan, graph) = (self.plan, self.plan.graph);
        if graph.id_of(path).is_none() {
            let mut around = graph.inside(&graph.package(graph.owner_of(path)).folder);
            let style = around.find(|id| plan.converts(*id)).map(|id| style_of(plan, id));
            self.edits.create(path, in_style(text, style.unwrap_or_default()));
        }
    }
}

pub fn in_style(text: &str, style: Style) -> String {
    let restyle = |line: &str| {
        let code = line.trim_start();
        let indentation = style.indent.repeat((line.len() - code.len()) / 2);
        let mut code = code.replace('\'', &style.quote.to_string());
        if !style.semicolons {
            code.truncate(code.trim_end_matches(';').len());
        }
        if !style.brace_spaces {
            code = code.replace("{ ", "{").replace(" }", "}");
        }
        [&indentation, &code, style.newline].concat()
    };
    text.lines().map(restyle).collect()
}
