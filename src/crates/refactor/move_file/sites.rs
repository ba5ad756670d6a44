//! The places in a script that name a file.
//!
//! ```js
//! import a from './a';                // a specifier
//! path.join(__dirname, 'a.txt');      // a path
//! path.join(process.cwd(), 'a.txt');  // a fixed path: it can be checked, but not updated
//! serve(__dirname);                   // a loose anchor
//! open('lib/a.txt');                  // a string, which may be a path
//! ```

use regraft_base::edit::{Range, RelPath};
use regraft_js::components::{Component, is_component, parsable};
use regraft_js::project::Rules;
use regraft_js::recognize::constants::{Constants, Scope};
use regraft_js::recognize::imports::{LoadingCall, Specifier, specifiers};
use regraft_js::syntax::expr::string_literal;
use regraft_js::syntax::{Goal, Language, SyntaxError, parse, range};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::path_site::{FixedPath, PathSite};

#[derive(Default)]
pub struct Sites {
    pub specifiers: Vec<Specifier>,
    pub paths: Vec<PathSite>,
    pub fixed_paths: Vec<FixedPath>,
    /// Uses of the file's own folder that are part of none of those paths.
    pub loose_anchors: Vec<Range>,
    /// Every other string.
    pub strings: Vec<Range>,
    pub has_module_syntax: bool,
    pub uses_commonjs: bool,
}

pub(super) struct Collector<'a> {
    pub text: &'a str,
    pub sites: Sites,
    pub constants: Constants,
    /// How many variables were given the file's folder.
    anchors: usize,
}

pub fn collect(path: &RelPath, text: &str, language: Language) -> Result<Sites, SyntaxError> {
    if !is_component(path) {
        return in_script(text, language);
    }
    let component = Component::read_leniently(path, text);
    let mut sites = in_script(&parsable(path, &component.flat(text)), language)?;
    let specifier = |range: Range| Specifier {
        text: range.of(text).into(),
        range,
        rules: Rules::Import,
        read_in: None,
    };
    sites.specifiers.extend(component.assets.into_iter().map(specifier));
    Ok(sites)
}

fn in_script(text: &str, language: Language) -> Result<Sites, SyntaxError> {
    let parsed = parse(text, language, Goal::CommonJs)?;
    let constants = Constants::new(&parsed);
    let sites = Sites { specifiers: specifiers(text, &parsed, &constants), ..Sites::default() };
    let mut collector = Collector { text, sites, constants, anchors: 0 };
    parsed.program.visit_with(&mut collector);
    parsed.comments.iter().for_each(|comment| collector.reference_directive(*comment));
    Ok(collector.sites)
}

impl Collector<'_> {
    /// `/// <reference path="a.d.ts" />`, or `types="./a"`, where a bare name would be a package.
    fn reference_directive(&mut self, comment: Range) {
        let Some(directive) = comment.of(self.text).strip_prefix("///") else { return };
        if !directive.trim_start().starts_with("<reference") {
            return;
        }
        for key in ["path", "types"] {
            let value =
                directive.split_once(key).and_then(|it| it.1.trim_start().strip_prefix('='));
            let Some(rest) = value.and_then(|it| it.trim_start().strip_prefix(['"', '\''])) else {
                continue;
            };
            let path = rest.split(['"', '\'']).next().unwrap_or(rest);
            let start = comment.end - rest.len() as u32;
            if key == "path" || path.starts_with('.') {
                self.add_path(Range::new(start, start + path.len() as u32), true);
            }
        }
    }

    /// Notes the argument of a call that loads a module. Returns whether it needs no more walking.
    fn loaded_argument(&mut self, call: &CallExpr) -> bool {
        let Some(load) = LoadingCall::of(call, &self.constants) else { return false };
        if !load.takes_a_pattern() {
            // A plain string is among the specifiers already.
            return string_literal(load.argument).is_some()
                || self.computed_specifier(load.argument);
        }
        let listed = load.argument.as_array().into_iter().flat_map(|it| it.elems.iter().flatten());
        for pattern in listed.map(|it| &*it.expr).chain([load.argument]) {
            self.pattern(pattern);
        }
        true
    }
}

impl Visit for Collector<'_> {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        self.sites.has_module_syntax = true;
        declaration.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        match (declarator.name.as_ident(), &declarator.init) {
            // `const here = __dirname` stays right, since the paths that start there are updated.
            (Some(name), Some(init))
                if self.is_anchor(&name.id.clone().into())
                    && (name.sym == "__dirname" || self.is_anchor(init)) =>
            {
                self.anchors += 1;
            }
            _ => declarator.visit_children_with(self),
        }
    }

    /// The importers of `export const here = __dirname` may build any path on it.
    fn visit_export_decl(&mut self, export: &ExportDecl) {
        let known = self.anchors;
        export.visit_children_with(self);
        if export.decl.is_var() && self.anchors > known {
            self.sites.loose_anchors.push(range(export));
        }
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::Shorthand(ident) => self.visit_expr(&Expr::Ident(ident.clone())),
            _ => property.visit_children_with(self),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.is_anchor(expr) {
            return self.sites.loose_anchors.push(range(expr));
        }
        if self.anchored_path(expr) {
            return;
        }
        match expr {
            Expr::Call(call) => {
                let walked = usize::from(self.loaded_argument(call));
                call.callee.visit_with(self);
                call.args[walked..].visit_with(self);
                call.type_args.visit_with(self);
            }
            Expr::Ident(ident) if self.constants.is_global(ident) => {
                self.sites.uses_commonjs |= matches!(&*ident.sym, "require" | "module" | "exports");
            }
            _ => {
                self.sites.strings.extend(string_literal(expr).map(|(_, range)| range));
                expr.visit_children_with(self);
            }
        }
    }
}
