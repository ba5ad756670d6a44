//! Small files that keep a public path giving what it gave.
//!
//! ```js
//! export * from './legacy.cjs';                                          // legacy.js, whose code
//! export { default, default as 'module.exports' } from './legacy.cjs';   // has to stay CommonJS
//!
//! module.exports = require('./index.js').default;   // index.cjs, where that export name is ruled out
//! ```

use std::iter;

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::Config;
use regraft_js::facts::MAIN;
use regraft_js::graph::{Module, ModuleId, lex};
use regraft_js::project::PackageId;
use regraft_js::project::script::Word;
use regraft_js::syntax::names::is_identifier_name;
use regraft_js::syntax::{Style, print};
use regraft_js::tools::npm::Shipping;
use serde_json::json;

use super::FollowUp;
use crate::esm::construct::Construct;
use crate::esm::plan::require_view::RequireView;
use crate::esm::tidy::style_of;

impl FollowUp<'_> {
    /// `text` is the file's own, with its specifiers brought up to date.
    pub(super) fn write_stand_in(&mut self, id: ModuleId, text: String) {
        let (module, new_path) = (self.plan.graph.module(id), &self.plan.layout.paths[id]);
        let style = style_of(self.plan, id);
        let from = print::string(&format!("./{}", new_path.file_name()), style.quote);
        let names = ["default".to_owned(), print::export_specifier("default", MAIN, style)];
        let (own_names, passed_on) = lex(&module.text.content);
        let has_names = !(own_names.is_empty() && passed_on.is_empty());
        let all = has_names.then(|| format!("export * from {from}"));
        let text_of_stand_in = if self.plan.can_use(id, Construct::DefaultReexport) {
            let default = format!("export {} from {from}", print::braces(&names, 0, style));
            statements(all.into_iter().chain([default]), style)
        } else {
            let view = print::braces(&[print::export_specifier("value", MAIN, style)], 0, style);
            let exports = ["export default value".to_owned(), format!("export {view}")];
            statements([format!("import value from {from}")], style)
                + style.newline
                + &statements(all.into_iter().chain(exports), style)
        };
        let whole = Range::new(0, module.source().end());
        self.edits.replace(&module.path, whole, text_of_stand_in);
        self.edits.create(new_path, text);
    }

    pub(super) fn add_thin_entries(&mut self, package: PackageId, manifest: &Config) {
        let plan = self.plan;
        let is_thin = |id: &ModuleId| plan.shape(*id).require_view == RequireView::ThinEntry;
        for id in plan.survey.modules_of(package).filter(is_thin) {
            let (module, Some(thin)) = (plan.graph.module(id), plan.thin_entry(id)) else {
                continue;
            };
            let main =
                manifest.root.get("main").as_str().filter(|_| module.language.is_typescript());
            let built = main.and_then(|main| {
                manifest.path.sibling(&format!("{}.js", main.trim_end_matches(".js")))
            });
            let (path, style) =
                (built.as_ref().unwrap_or(&plan.layout.paths[id]), style_of(plan, id));
            let code =
                thin_entry(style, &path.relative_to(&thin.parent()), plan.exported_names(id));
            self.edits.create(&thin, directive(module, style) + &code);
            self.point_require_at(manifest, id, &thin);
            self.ship(package, manifest, path, &thin);
        }
    }

    fn point_require_at(&mut self, manifest: &Config, id: ModuleId, thin: &RelPath) {
        let (folder, survey) = (manifest.path.parent(), self.plan.survey);
        let is_it = |path: &str| survey.entry(&folder, path).0 == Some(id);
        let (root, thin) = (&manifest.root, thin.relative_to(&folder));
        let exports = root.get("exports").found();
        for (path, target) in exports.into_iter().flat_map(|it| it.strings()) {
            if is_it(path) {
                let conditions = json!({ "require": thin, "default": path });
                self.edit(manifest, |editor| editor.replace(target, conditions));
            }
        }
        if root.get("main").as_str().map_or(exports.is_none(), is_it) {
            let main = thin.trim_start_matches("./");
            self.edit(manifest, |editor| editor.set(root, &["main"], main, &["version"]));
        }
    }

    /// Whether an entry of `files` takes a stand-in, and so has to stay as it is.
    pub(super) fn names_stand_in(&self, entry: &str, folder: &RelPath) -> bool {
        let (word, stand_ins) = (Word::whole(entry, ""), &self.plan.layout.stand_ins);
        !stand_ins.is_empty()
            && !word.is_glob()
            && word.modules(self.plan.graph, folder).iter().any(|id| stand_ins.contains(id))
    }

    /// `files` takes the `.cjs` beside each stand-in that it takes.
    pub(super) fn ship_stand_ins(&mut self, package: PackageId, manifest: &Config) {
        let plan = self.plan;
        for &id in &plan.layout.stand_ins {
            let module = plan.graph.module(id);
            if module.package == package {
                self.ship(package, manifest, &module.path, &plan.layout.paths[id]);
            }
        }
    }

    fn ship(&mut self, id: PackageId, manifest: &Config, old: &RelPath, new: &RelPath) {
        let (graph, package) = (self.plan.graph, self.plan.graph.package(id));
        let shipping = Shipping::of(graph.workspace(), &package.folder, &package.manifest);
        if let Some(files) = manifest.root.get("files").found().filter(|it| it.is_array())
            && let (Some(old), Some(new)) = (old.below(&package.folder), new.below(&package.folder))
            && shipping.ships(old)
            && !shipping.ships(new)
        {
            self.edit(manifest, |editor| editor.push(files, &[], new));
        }
    }
}

/// A linter may ask every script for one.
fn directive(module: &Module, style: Style) -> String {
    if !module.facts.strict {
        return String::new();
    }
    statements([print::string("use strict", style.quote)], style) + style.newline
}

/// The assignments let Node see the names, for those who import the package through `main`.
fn thin_entry(style: Style, specifier: &str, names: &[swc_atoms::Atom]) -> String {
    let entry = print::string(specifier, style.quote);
    let names: Vec<_> = names.iter().filter(|name| is_identifier_name(name)).collect();
    if names.is_empty() {
        return statements([format!("module.exports = require({entry}).default")], style);
    }
    let named = names.iter().map(|name| format!("module.exports.{name} = entry.{name}"));
    statements([format!("const entry = require({entry})")], style)
        + style.newline
        + &statements(iter::once("module.exports = entry.default".to_owned()).chain(named), style)
}

fn statements(codes: impl IntoIterator<Item = String>, style: Style) -> String {
    codes.into_iter().map(|code| code + style.semicolon() + style.newline).collect()
}
