//! Replaces what the CommonJS wrapper provided: `__dirname`, `require.main`, `require` itself.
//!
//! ```js
//! __dirname                              // import.meta.dirname
//! if (typeof module === 'object') f();   // f();
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{Runtime, SiteKind};
use regraft_js::syntax::{Style, print};

use super::Emitter;
use crate::esm::construct::Construct;
use crate::esm::plan::links::COMPUTED_REQUIRE;
use crate::esm::plan::loads::Load;
use crate::esm::plan::revisits;

impl Emitter<'_> {
    pub(super) fn convert_runtime(&mut self) {
        let facts = self.facts;
        let (survey, own) = (self.plan.survey, self.id);
        let remains = move |code| !survey.is_reload(own, code);
        let uses = |wanted: fn(&Runtime) -> bool| {
            facts.runtime.iter().any(|used| wanted(&used.kind) && remains(used.range))
        };
        let tests_main = uses(|kind| matches!(kind, Runtime::IsMain { .. }));
        let has_meta_main =
            tests_main && self.runs_on_plain_node() && self.try_use(Construct::MetaMain);
        let needs_main_helper = tests_main && !has_meta_main;
        let stays_required = self.module.sites().any(|(id, site, _)| {
            (site.kind == SiteKind::Resolve && remains(site.range))
                || matches!(self.plan.load(self.id, id), Load::Bridged(_))
        });
        let mut require = None;
        if stays_required
            || (needs_main_helper && self.plan.can_use(self.id, Construct::CreateRequire))
            || uses(|kind| {
                matches!(
                    kind,
                    Runtime::RequireValue | Runtime::RequireCache { .. } | Runtime::Hook { .. }
                )
            })
        {
            self.uses(Construct::CreateRequire);
            let create = self.helper("module", "createRequire");
            let name = require.insert(self.name_require());
            let mut declaration =
                self.statement(&format!("const {name} = {create}(import.meta.url)"));
            if !self.module.is_compiled() && revisits::lacks_a_package(self.plan.graph, self.module)
            {
                declaration = [revisits::NOTE, self.style.newline, &declaration].concat();
            }
            self.block.prelude.insert(0, declaration);
        }
        let needs_dirname = uses(|kind| matches!(kind, Runtime::Dirname { .. }));
        let needs_filename =
            needs_main_helper || uses(|kind| matches!(kind, Runtime::Filename { .. }));
        let (dirname, filename) = self.own_paths(needs_dirname, needs_filename);
        let (dirname, filename) = (dirname.as_str(), filename.as_str());
        self.complete_imports(require.as_deref());
        let is_main = if needs_main_helper {
            self.main_helper(filename, require.as_deref())
        } else {
            "import.meta.main".to_owned()
        };

        for used in &facts.runtime {
            let text = match used.kind {
                Runtime::Dirname { shorthand } => {
                    if shorthand {
                        print::property("__dirname", dirname, self.style)
                    } else {
                        dirname.to_owned()
                    }
                }
                Runtime::Filename { shorthand } => {
                    if shorthand {
                        print::property("__filename", filename, self.style)
                    } else {
                        filename.to_owned()
                    }
                }
                Runtime::IsMain { negated, .. } => {
                    format!("{}{is_main}", if negated { "!" } else { "" })
                }
                Runtime::HotTest => {
                    let missing = print::string("undefined", self.style.quote);
                    format!("typeof module !== {missing} && module.hot")
                }
                Runtime::Constant(value @ ("true" | "false")) => value.to_owned(),
                Runtime::Constant(name) => print::string(name, self.style.quote),
                Runtime::Decided { branch, is_statement } => {
                    self.keep_branch(used.range, branch, is_statement);
                    continue;
                }
                Runtime::EarlyReturn { test, branch, value } => {
                    self.replace_early_return(used.range, test, branch, value);
                    continue;
                }
                Runtime::RequireValue | Runtime::RequireCache { .. } | Runtime::Hook { .. } => {
                    continue;
                }
            };
            self.buffer.replace(used.range, &text);
        }
        if let Some(used) = facts.runtime.iter().find(|used| used.kind == Runtime::RequireValue) {
            self.remark(&COMPUTED_REQUIRE, used.range.start, "`require` is used as a value.");
        }
    }

    fn runs_on_plain_node(&self) -> bool {
        self.plan.constraints.loader(self.id).is_none() && !self.module.language.is_typescript()
    }

    /// The expressions for the file's folder and its path.
    fn own_paths(&mut self, needs_dirname: bool, needs_filename: bool) -> (String, String) {
        if !(needs_dirname || needs_filename) || self.try_use(Construct::MetaDirname) {
            return ("import.meta.dirname".into(), "import.meta.filename".into());
        }
        self.uses(Construct::ImportMeta);
        let (folder, file) = if self.plan.can_use(self.id, Construct::UnderscoreName)
            && !self.plan.is_still_compiled(self.id)
        {
            ("__dirname".to_owned(), "__filename".to_owned())
        } else {
            (self.scope.unique(&["thisFolder"]), self.scope.unique(&["thisFile"]))
        };
        let dirname = needs_dirname.then(|| self.helper("path", "dirname"));
        let mut path = format!("{}(import.meta.url)", self.helper("url", "fileURLToPath"));
        if needs_filename {
            self.block.prelude.push(self.statement(&format!("const {file} = {path}")));
            path.clone_from(&file);
        }
        self.block.prelude.extend(dirname.map(|dirname| {
            format!("const {folder} = {dirname}({path}){}", self.style.semicolon())
        }));
        (folder, file)
    }

    /// Resolving the script's name as Node did covers symlinks, folders and missing extensions.
    fn main_helper(&mut self, filename: &str, require: Option<&str>) -> String {
        let name = self.scope.unique(&["isMainModule"]);
        let Style { indent, newline, .. } = self.style;
        let globals = self.house.rule("n/prefer-global/process");
        let argv = if globals.is_some_and(|it| it.options.first().is_some_and(|it| it == "never")) {
            self.helper("process", "argv")
        } else {
            "process.argv".to_owned()
        };
        let result = if self.module.language.is_typescript() { ": boolean" } else { "" };
        let mut script = format!("{argv}[1]");
        if !result.is_empty() && self.plan.has_option(self.id, "noUncheckedIndexedAccess") {
            script = format!("{script} ?? {}", print::string("", self.style.quote));
        }
        let path = match require {
            Some(require) => format!("{require}.resolve({script})"),
            None => format!("{}({script})", self.helper("fs", "realpathSync")),
        };
        let lines = [
            format!("function {name}{}(){result} {{", self.style.after_name()),
            format!("{indent}try {{"),
            self.statement(&format!("{indent}{indent}return {path} === {filename}")),
            format!("{indent}}} catch {{"),
            self.statement(&format!("{indent}{indent}return false")),
            format!("{indent}}}"),
            "}".to_owned(),
        ];
        self.add_function(&lines.join(newline));
        format!("{name}()")
    }

    fn keep_branch(&mut self, whole: Range, branch: Option<Range>, is_statement: bool) {
        let Some(branch) = branch else {
            return if self.source.comments_in(whole).is_empty() {
                self.buffer.remove_statement(whole)
            } else {
                self.buffer.replace(whole, "")
            };
        };
        let needs_semicolon = is_statement
            && !branch.of(self.source.text).ends_with([';', '}'])
            && self.style.semicolons;
        self.buffer.replace(Range::new(whole.start, branch.start), "");
        self.buffer.replace_tail(
            Range::new(branch.end, whole.end),
            if needs_semicolon { ";" } else { "" },
        );
        let extra = self
            .source
            .indentation(branch.start)
            .strip_prefix(self.source.indentation(whole.start));
        self.buffer.dedent(branch, extra.unwrap_or_default());
    }
}
