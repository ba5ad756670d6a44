//! The expressions of a configuration whose values come from another file.
//!
//! ```text
//! const { configs } = require('plugin');
//! module.exports = [configs.all];        // `configs.all` of 'plugin'
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::{key, key_of, text_of};
use crate::config::value::Key;
use crate::syntax::expr::unwrapped;
use crate::syntax::{Parsed, range};

#[derive(Clone, Debug)]
pub struct Origin {
    pub range: Range,
    pub specifier: String,
    /// The properties that are read on the way, without `default`.
    pub keys: Vec<String>,
    /// Something on the way is called, so the value is not one that the other file spells out.
    pub is_called: bool,
}

impl Origin {
    pub fn of_file(specifier: &str) -> Self {
        let (range, specifier) = (Range::empty(0), specifier.to_owned());
        Self { range, specifier, keys: Vec::new(), is_called: false }
    }

    fn member(mut self, key: &str) -> Self {
        self.keys.extend((key != "default").then(|| key.to_owned()));
        self
    }
}

/// Each comes before those inside it.
pub fn origins(parsed: &Parsed) -> Vec<Origin> {
    let mut finder = Finder::default();
    parsed.program.visit_with(&mut finder);
    finder.found
}

#[derive(Default)]
struct Finder {
    variables: FxHashMap<Id, Origin>,
    found: Vec<Origin>,
}

impl Finder {
    fn origin(&self, expr: &Expr) -> Option<Origin> {
        let called = |callee| Some(Origin { is_called: true, ..self.origin(callee)? });
        match unwrapped(expr) {
            Expr::Ident(name) => self.variables.get(&name.to_id()).cloned(),
            Expr::Member(it) => Some(self.origin(&it.obj)?.member(key_of(&it.prop)?)),
            Expr::Await(it) => self.origin(&it.arg),
            Expr::New(it) => called(&it.callee),
            Expr::Call(call) => match call.callee.as_expr() {
                Some(callee) if !callee.is_ident_ref_to("require") => called(callee),
                _ => Some(Origin::of_file(text_of(&call.args.first()?.expr)?)),
            },
            _ => None,
        }
    }

    /// The rest of a chain such as `a.b(c).d(e)`, which is `c` and `e`.
    fn visit_arguments(&mut self, expr: &Expr) {
        match unwrapped(expr) {
            Expr::Member(it) => self.visit_arguments(&it.obj),
            Expr::Await(it) => self.visit_arguments(&it.arg),
            Expr::New(it) => it.args.visit_with(self),
            Expr::Call(call) => {
                call.callee.as_expr().inspect(|callee| self.visit_arguments(callee));
                call.args.visit_with(self);
            }
            _ => {}
        }
    }

    fn bind(&mut self, name: &Ident, origin: Origin) {
        self.found.push(Origin { range: range(name), ..origin.clone() });
        self.variables.insert(name.to_id(), origin);
    }

    fn bind_pattern(&mut self, pattern: &Pat, origin: &Origin) {
        if let Pat::Ident(name) = pattern {
            self.bind(name, origin.clone());
        }
        for property in pattern.as_object().iter().flat_map(|object| &object.props) {
            match property {
                ObjectPatProp::Assign(it) => self.bind(&it.key, origin.clone().member(&it.key.sym)),
                ObjectPatProp::KeyValue(it) if let Key::Name(name) = key(&it.key) => {
                    let name = name.as_str().unwrap_or_default();
                    self.bind_pattern(&it.value, &origin.clone().member(name));
                }
                _ => {}
            }
        }
    }
}

impl Visit for Finder {
    fn visit_expr(&mut self, expr: &Expr) {
        let Some(origin) = self.origin(expr) else { return expr.visit_children_with(self) };
        self.found.push(Origin { range: range(unwrapped(expr)), ..origin });
        self.visit_arguments(expr);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        declarator.init.visit_with(self);
        if let Some(origin) = declarator.init.as_ref().and_then(|value| self.origin(value)) {
            self.bind_pattern(&declarator.name, &origin);
        }
    }

    fn visit_import_decl(&mut self, import: &ImportDecl) {
        let file = Origin::of_file(import.src.value.as_str().unwrap_or_default());
        for specifier in &import.specifiers {
            let origin = match specifier {
                ImportSpecifier::Named(ImportNamedSpecifier { imported: Some(name), .. }) => {
                    file.clone().member(&name.atom())
                }
                ImportSpecifier::Named(named) => file.clone().member(&named.local.sym),
                _ => file.clone(),
            };
            self.bind(specifier.local(), origin);
        }
    }
}
