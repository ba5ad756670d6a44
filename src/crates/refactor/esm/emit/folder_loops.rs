//! Has a loop over a folder wait for each file.
//!
//! ```js
//! files.forEach((file) => {                   // for (const file of files) {
//!     add(require(path.join(folder, file)));  //     add((await import(`./routes/${file}`)).default);
//! });                                         // }
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{FolderLoop, ForEach, ListedPath};

use super::Emitter;
use crate::esm::construct::Construct;
use crate::esm::plan::loads::Load;

impl Emitter<'_> {
    /// Comes after `__dirname` has been replaced, since a path may be taken over with it.
    pub(super) fn convert_folder_loops(&mut self) {
        for each in &self.facts.folder_loops {
            let Load::Awaited(link) = self.plan.load(self.id, each.site) else { continue };
            let (site, target) = self.module.site(each.site);
            self.uses(Construct::TopLevelAwait);
            self.uses(Construct::AwaitInLoop);
            self.await_import(site, target, link);
            if let Some(for_each) = &each.for_each {
                self.replace_for_each(each, for_each);
            }
        }
    }

    pub(super) fn listed_specifier(&mut self, each: &FolderLoop) -> String {
        let argument = self.facts.sites[each.site].argument;
        let path = self.buffer.take(argument).expect("the edits within a path do not overlap");
        match each.path {
            ListedPath::Relative => path,
            ListedPath::Absolute { is_replaceable: true } if is_plain(&each.folder) => {
                format!("`{}${{{}}}`", each.folder, self.scope.name_of(each.variable))
            }
            ListedPath::Absolute { .. } => {
                format!("{}({path}).href", self.helper("url", "pathToFileURL"))
            }
        }
    }

    fn replace_for_each(&mut self, each: &FolderLoop, for_each: &ForEach) {
        let ForEach { list, method, body, is_block, ref returns } = *for_each;
        let (source, newline) = (self.source, self.style.newline);
        let variable = self.scope.name_of(each.variable).to_owned();
        let (before_list, head) = if source.line_breaks(list.start, list.end) == 0 {
            (format!("for (const {variable} of "), ") ".to_owned())
        } else {
            let names = self.scope.unique(&["files", "fileNames"]);
            let end = self.style.semicolon();
            (
                format!("const {names} = "),
                format!("{end}{newline}for (const {variable} of {names}) "),
            )
        };
        let (open, close) = match is_block {
            true => (String::new(), String::new()),
            false => (
                format!("{{{newline}{}", self.style.indent),
                format!("{}{newline}}}", self.style.semicolon()),
            ),
        };
        self.buffer.insert(each.statement.start, before_list);
        self.buffer.replace_tail(Range::new(list.end, body.start), &(head + &open));
        self.buffer.replace_tail(Range::new(body.end, each.statement.end), &close);
        if is_block {
            self.buffer.dedent(body, source.indentation(method));
        }
        for keyword in returns {
            self.buffer.replace(*keyword, "continue");
        }
    }
}

/// It means the same in a template and in a URL.
fn is_plain(folder: &str) -> bool {
    !folder.contains(['%', '#', '?', '`', '$', '\\'])
}
