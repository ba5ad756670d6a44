//! Has a computed `import()` in TypeScript find the file that its compiled `require` found.
//!
//! ```ts
//! import('./plugins/' + name);   // import('./plugins/' + name + '.js');
//! import(file);                  // importModule(file);
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::Site;
use regraft_js::syntax::{Style, print};

use super::Emitter;
use crate::esm::plan::computed_imports::Completion;
use crate::esm::plan::loads::Load;
use crate::esm::target::Feature;

impl Emitter<'_> {
    /// `require` is the name of the file's own, if it has one.
    pub(super) fn complete_imports(&mut self, require: Option<&str>) {
        let mut helpers: Vec<(Completion, String)> = Vec::new();
        for (id, site, _) in self.module.sites() {
            match (self.plan.completion(self.id, site), self.plan.load(self.id, id), require) {
                (Some(Completion::Ending(ending)), ..) => self.append_ending(site, ending),
                (Some(completion), Load::Bridged(remark), Some(require)) => {
                    self.remarks.push(remark.clone());
                    let known = helpers.iter().find(|it| it.0 == completion).map(|it| it.1.clone());
                    let name = known.unwrap_or_else(|| self.import_helper(completion, require));
                    self.buffer.replace(
                        Range::new(site.range.start, site.range.start + "import".len() as u32),
                        &name,
                    );
                    helpers.push((completion, name));
                }
                _ => {}
            }
        }
    }

    fn append_ending(&mut self, site: &Site, ending: &str) {
        let end = site.argument.end;
        if site.argument.of(self.source.text).ends_with(['`', '"', '\'']) {
            self.buffer.insert(end - 1, ending);
        } else {
            self.buffer.insert(end, format!(" + {}", print::string(ending, self.style.quote)));
        }
    }

    /// The statements that do what tsc wrote for `import(specifier)`.
    fn as_compiled(&mut self, require: &str) -> Vec<String> {
        self.needs = self.needs.max(Feature::RequireEsm);
        let wait = "await Promise.resolve()".to_owned();
        if !self.plan.has_option(self.id, "esModuleInterop") {
            return vec![wait, format!("return {require}(specifier) as unknown")];
        }
        let object = print::braces(&["default: loaded".into(), "...loaded".into()], 0, self.style);
        vec![
            wait,
            format!("const loaded = {require}(specifier) as object"),
            format!("return {object}"),
        ]
    }

    fn import_helper(&mut self, completion: Completion, require: &str) -> String {
        let name = self.scope.unique(&["importModule", "loadModule"]);
        let body = if completion == Completion::Resolved {
            let to_url = self.helper("url", "pathToFileURL");
            vec![format!("return import({to_url}({require}.resolve(specifier)).href)")]
        } else {
            self.as_compiled(require)
        };
        let Style { indent, newline, .. } = self.style;
        let body: String =
            body.iter().map(|line| [indent, &self.statement(line), newline].concat()).collect();
        let head = format!(
            "async function {name}{}(specifier: string): Promise<{}>",
            self.style.after_name(),
            self.type_of_require()
        );
        self.add_function(&format!("{head} {{{newline}{body}}}"));
        name
    }
}
