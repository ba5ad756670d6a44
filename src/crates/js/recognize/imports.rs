//! The places where a file names a module, and one walk that lists those with a written specifier.
//!
//! ```ts
//! import db from './db';                      export * from './db';
//! import db = require('./db');                declare module './db' {}
//! type Db = typeof import('./db');            /** @type {import('./db').Row} */
//! require('./db');                            proxyquire('./db', { './pool': stub });
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::calls::load_of;
use super::constants::Constants;
use super::loaders::{Action, Loader};
use crate::project::Rules;
use crate::syntax::expr::{string_literal, unquoted};
use crate::syntax::{Parsed, jsdoc};

/// The module that an `import` or `export` declaration names, and how it is resolved.
pub fn source_of(declaration: &ModuleDecl) -> Option<(&Str, Rules)> {
    match declaration {
        ModuleDecl::Import(ImportDecl { src, .. })
        | ModuleDecl::ExportAll(ExportAll { src, .. })
        | ModuleDecl::ExportNamed(NamedExport { src: Some(src), .. }) => Some((src, Rules::Import)),
        ModuleDecl::TsImportEquals(import) => {
            Some((&import.module_ref.as_ts_external_module_ref()?.expr, Rules::Require))
        }
        _ => None,
    }
}

/// The variables that a declaration takes from a loader's package: `import load from 'rewire'`.
pub fn imported_loaders(declaration: &ModuleDecl) -> Vec<(&Ident, &'static Loader)> {
    let package = source_of(declaration).and_then(|(source, _)| source.value.as_str());
    let Some(loader) = package.and_then(Loader::of_package) else { return Vec::new() };
    match declaration {
        ModuleDecl::Import(import) => {
            import.specifiers.iter().map(|specifier| (specifier.local(), loader)).collect()
        }
        ModuleDecl::TsImportEquals(import) => vec![(&import.id, loader)],
        _ => Vec::new(),
    }
}

/// `import(argument)`, or a call to a loader that names a module.
pub struct LoadingCall<'a> {
    pub argument: &'a Expr,
    pub action: Action,
    pub rules: Rules,
}

impl<'a> LoadingCall<'a> {
    pub fn of(call: &'a CallExpr, constants: &Constants) -> Option<Self> {
        let argument = &*call.args.first()?.expr;
        let (action, rules) = match &call.callee {
            Callee::Import(_) => (Action::Import, Rules::Import),
            Callee::Expr(callee) => {
                let loader = load_of(callee, &call.args, constants)?.loader;
                (loader.action, loader.rules())
            }
            Callee::Super(_) => return None,
        };
        (action != Action::Configure).then_some(Self { argument, action, rules })
    }

    /// Whether the argument is a folder or a glob, and so no specifier.
    pub fn takes_a_pattern(&self) -> bool {
        matches!(self.action, Action::Folder | Action::Glob)
    }
}

/// A specifier that is written as one string.
#[derive(Clone, Debug)]
pub struct Specifier {
    pub text: String,
    /// Without quotes.
    pub range: Range,
    pub rules: Rules,
    /// The module that it is relative to, if not this file: in
    /// `proxyquire('./db', { './pool': x })`, `./pool` is read in `./db`.
    pub read_in: Option<String>,
}

/// Those of the code, and then those of its comments.
pub fn specifiers(text: &str, parsed: &Parsed, constants: &Constants) -> Vec<Specifier> {
    let mut walk = Walk { constants, found: Vec::new() };
    parsed.program.visit_with(&mut walk);
    for comment in &parsed.comments {
        let mentions = jsdoc::mentions(text, *comment);
        let mut ranges: Vec<_> = mentions.into_iter().filter_map(|it| it.specifier).collect();
        // `@import { A, B } from './db'` mentions it once for each name.
        ranges.dedup();
        for range in ranges {
            walk.add((range.of(text), range), Rules::Import, None);
        }
    }
    walk.found
}

struct Walk<'a> {
    constants: &'a Constants,
    found: Vec<Specifier>,
}

impl Walk<'_> {
    fn add(&mut self, (text, range): (&str, Range), rules: Rules, read_in: Option<&str>) {
        let read_in = read_in.map(str::to_owned);
        self.found.push(Specifier { text: text.to_owned(), range, rules, read_in });
    }

    fn add_call(&mut self, call: &CallExpr) {
        let Some(load) = LoadingCall::of(call, self.constants) else { return };
        let Some(literal) = string_literal(load.argument) else { return };
        // `require.resolve('./a', { paths })` starts in those.
        if load.takes_a_pattern() || (load.action == Action::Resolve && call.args.len() > 1) {
            return;
        }
        if let Action::Stubbing { keys_are_the_callers } = load.action
            && let Some(stubs) = call.args.get(1).and_then(|it| it.expr.as_object())
        {
            let read_in = (!keys_are_the_callers).then_some(literal.0);
            let keys =
                stubs.props.iter().filter_map(|it| it.as_prop()?.as_key_value()?.key.as_str());
            keys.for_each(|key| self.add(unquoted(key), load.rules, read_in));
        }
        self.add(literal, load.rules, None);
    }
}

impl Visit for Walk<'_> {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        match source_of(declaration) {
            Some((source, rules)) => self.add(unquoted(source), rules, None),
            None => declaration.visit_children_with(self),
        }
    }

    fn visit_ts_import_type(&mut self, import: &TsImportType) {
        self.add(unquoted(&import.arg), Rules::Import, None);
        import.type_args.visit_with(self);
    }

    fn visit_ts_module_name(&mut self, name: &TsModuleName) {
        if let TsModuleName::Str(specifier) = name {
            self.add(unquoted(specifier), Rules::Import, None);
        }
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        self.add_call(call);
        call.visit_children_with(self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recognize::snippet::Snippet;

    fn found(code: &str) -> Vec<String> {
        let Snippet { parsed, constants } = Snippet::new(code);
        let describe = |Specifier { text, range, rules, read_in }| {
            assert_eq!(range.of(code), text);
            let place = read_in.map(|module| format!(" in {module}")).unwrap_or_default();
            format!("{rules:?} {text}{place}")
        };
        specifiers(code, &parsed, &constants).into_iter().map(describe).collect()
    }

    #[test]
    fn finds_declarations_of_every_kind() {
        let code = "import a from 'a'; export * from 'b'; export { c } from 'c'; export { a };
            import d = require('d'); type E = typeof import('e'); declare module 'f' {}";
        let expected = ["Import a", "Import b", "Import c", "Require d", "Import e", "Import f"];
        assert_eq!(found(code), expected);
    }

    #[test]
    fn finds_calls_at_any_depth() {
        let code = "export const f = () => [require(`a`), import('b'), vi.importActual('c')]";
        assert_eq!(found(code), ["Require a", "Import b", "Import c"]);
    }

    #[test]
    fn leaves_out_what_is_not_one_written_specifier() {
        let code = "require('./' + name); require.context('./icons'); import.meta.glob('./*.js')";
        assert_eq!(found(code), [""; 0]);
    }

    #[test]
    fn the_keys_of_stubs_are_specifiers_too() {
        let stubs = "('./db', { './pool': stub })";
        assert_eq!(
            found(&format!("proxyquire{stubs}")),
            ["Require ./pool in ./db", "Require ./db"]
        );
        assert_eq!(found(&format!("t.mock{stubs}")), ["Require ./pool", "Require ./db"]);
    }

    #[test]
    fn finds_a_specifier_in_a_comment_once() {
        assert_eq!(found("/** @import { A, B } from './types' */"), ["Import ./types"]);
    }
}
