//! The places in a script that name a file.

use regraft_base::edit::Range;
use regraft_js::modules::Loader;
use regraft_js::project::Rules;
use regraft_js::symbols::paths::Constants;
use regraft_js::syntax::expr::{callee_names, string_literal};
use regraft_js::syntax::{Goal, Language, SyntaxError, jsdoc, parse, range};
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::paths::{FixedPath, PathSite};

pub struct Specifier {
    pub text: String,
    /// Without quotes.
    pub range: Range,
    pub rules: Rules,
    /// For a stub, the module whose import it replaces, and in whose folder it is read.
    pub read_in: Option<String>,
}

#[derive(Default)]
pub struct Sites {
    pub specifiers: Vec<Specifier>,
    pub paths: Vec<PathSite>,
    pub fixed_paths: Vec<FixedPath>,
    /// Uses of the file's own place that are part of no path above.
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
    unresolved: SyntaxContext,
}

pub fn collect(text: &str, language: Language) -> Result<Sites, SyntaxError> {
    let parsed = parse(text, language, Goal::CommonJs)?;
    let (sites, unresolved) = (Sites::default(), parsed.unresolved);
    let constants = Constants::of(&parsed.program);
    let mut collector = Collector { text, sites, constants, anchors: 0, unresolved };
    parsed.program.visit_with(&mut collector);
    parsed.comments.iter().for_each(|comment| collector.comment(*comment));
    Ok(collector.sites)
}

impl Collector<'_> {
    fn add(&mut self, (text, range): (&str, Range), rules: Rules, read_in: Option<&str>) {
        let read_in = read_in.map(str::to_owned);
        self.sites.specifiers.push(Specifier { text: text.to_owned(), range, rules, read_in });
    }

    fn add_string(&mut self, string: &Str, rules: Rules, read_in: Option<&str>) {
        let Range { start, end } = range(string);
        let text = string.value.as_str().unwrap_or_default();
        self.add((text, Range::new(start + 1, end - 1)), rules, read_in);
    }

    fn comment(&mut self, comment: Range) {
        let mut specifiers: Vec<_> =
            jsdoc::mentions(self.text, comment).into_iter().filter_map(|it| it.specifier).collect();
        specifiers.dedup();
        for range in specifiers {
            self.add((range.of(self.text), range), Rules::Import, None);
        }
        let own = comment.of(self.text);
        let directive =
            own.strip_prefix("///").filter(|it| it.trim_start().starts_with("<reference"));
        for key in ["path", "types"] {
            let value =
                directive.and_then(|it| it.split_once(key)?.1.trim_start().strip_prefix('='));
            let Some(quoted) = value.map(str::trim_start) else { continue };
            let Some(path) =
                quoted.split(['"', '\'']).nth(1).filter(|_| quoted.starts_with(['"', '\'']))
            else {
                continue;
            };
            let start = comment.end - quoted.len() as u32 + 1;
            if key == "path" || path.starts_with('.') {
                self.add_path(Range::new(start, start + path.len() as u32), true);
            }
        }
    }

    /// Returns whether the argument needs no more walking.
    fn module_argument(&mut self, argument: &Expr, rules: Rules) -> bool {
        match string_literal(argument) {
            Some(literal) => self.add(literal, rules, None),
            None => return self.computed_specifier(argument),
        }
        true
    }

    fn stubs(&mut self, stubs: &Expr, read_in: Option<&str>) {
        let properties = stubs.as_object().into_iter().flat_map(|object| &object.props);
        for key in properties.filter_map(|it| it.as_prop()?.as_key_value()?.key.as_str()) {
            self.add_string(key, Rules::Require, read_in);
        }
    }

    /// Returns how many arguments need no more walking.
    fn loading_call(&mut self, call: &CallExpr) -> Option<usize> {
        let first = &*call.args.first()?.expr;
        let Callee::Expr(callee) = &call.callee else {
            return call
                .callee
                .is_import()
                .then(|| self.module_argument(first, Rules::Import).into());
        };
        if matches!(callee_names(callee), ("require", "context") | ("meta", "glob" | "globEager")) {
            let patterns = first.as_array().into_iter().flat_map(|it| it.elems.iter().flatten());
            for pattern in patterns.map(|it| &*it.expr).chain([first]) {
                self.pattern(pattern);
            }
            return Some(1);
        }
        let loader = self.constants.loader(callee)?;
        if let (Loader::Stubbing { keys_are_the_callers }, Some(stubs), Some((loaded, _))) =
            (loader, call.args.get(1), string_literal(first))
        {
            self.stubs(&stubs.expr, (!keys_are_the_callers).then_some(loaded));
        }
        let is_import = loader == Loader::Import || matches!(callee_names(callee).0, "meta" | "vi");
        Some(
            self.module_argument(first, if is_import { Rules::Import } else { Rules::Require })
                .into(),
        )
    }
}

impl Visit for Collector<'_> {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        self.sites.has_module_syntax = true;
        match declaration {
            ModuleDecl::Import(ImportDecl { src, .. })
            | ModuleDecl::ExportAll(ExportAll { src, .. })
            | ModuleDecl::ExportNamed(NamedExport { src: Some(src), .. }) => {
                self.add_string(src, Rules::Import, None);
            }
            _ => declaration.visit_children_with(self),
        }
    }

    fn visit_ts_external_module_ref(&mut self, reference: &TsExternalModuleRef) {
        self.add_string(&reference.expr, Rules::Require, None);
    }

    fn visit_ts_import_type(&mut self, import: &TsImportType) {
        self.add_string(&import.arg, Rules::Import, None);
        import.type_args.visit_with(self);
    }

    fn visit_ts_module_name(&mut self, name: &TsModuleName) {
        name.as_str().iter().for_each(|specifier| self.add_string(specifier, Rules::Import, None));
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        match (declarator.name.as_ident(), &declarator.init) {
            // It goes on meaning the file's folder, and the paths that start there are updated.
            (Some(name), Some(init))
                if self.is_anchor(&name.id.clone().into())
                    && (name.sym == "__dirname" || self.is_anchor(init)) =>
            {
                self.anchors += 1;
            }
            _ => declarator.visit_children_with(self),
        }
    }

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
                let walked = self.loading_call(call).unwrap_or(0);
                call.callee.visit_with(self);
                call.args[walked..].visit_with(self);
                call.type_args.visit_with(self);
            }
            Expr::Ident(ident) if ident.ctxt == self.unresolved => {
                self.sites.uses_commonjs |= matches!(&*ident.sym, "require" | "module" | "exports");
            }
            _ => {
                self.sites.strings.extend(string_literal(expr).map(|(_, range)| range));
                expr.visit_children_with(self);
            }
        }
    }
}
