//! The variables that the recognizers can see through.
//!
//! ```js
//! const lib = path.join(__dirname, 'lib');       // a path
//! const load = createRequire(import.meta.url);   // a require
//! load(lib + '/db.js');                          // so this loads ./lib/db.js
//! ```

use rustc_hash::FxHashMap;
use swc_common::SyntaxContext;
use swc_ecma_ast::{BindingIdent, Expr, Id, Ident, ModuleDecl, VarDeclarator};
use swc_ecma_visit::{Visit, VisitWith};

use super::calls::package_of;
use super::imports::imported_loaders;
use super::loaders::Loader;
use super::paths::{Forms, Path, Start, holds_own_file, is_own_file, is_own_folder, path_of};
use crate::syntax::Parsed;
use crate::syntax::expr::{callee_names, unwrapped};

/// What a walker knows of the variables of its file.
pub trait Scope {
    /// The ways to build a path that this walker wants worked out.
    const FORMS: Forms;

    /// Whether the file does not declare it.
    fn is_global(&self, variable: &Ident) -> bool;

    fn constant(&self, variable: &Ident) -> Option<&Constant>;
}

#[derive(Clone, Debug)]
pub enum Constant {
    /// `const here = __dirname`. Unlike a path that leads on from there, it stays right in a move.
    OwnFolder,
    /// `const file = fileURLToPath(import.meta.url)`
    OwnFile,
    /// Any other string of which at least the start is known.
    Path(Path),
    Require(RequireOrigin),
    /// `const load = require('proxyquire')`
    Loader(&'static Loader),
}

impl Constant {
    /// What a variable holds that is given `value`.
    pub fn of<S: Scope>(value: &Expr, scope: &S) -> Option<Self> {
        if is_own_folder(value, scope) {
            return Some(Self::OwnFolder);
        }
        if S::FORMS == Forms::All && is_own_file(value) {
            return Some(Self::OwnFile);
        }
        if let Some(origin) = RequireOrigin::of(value) {
            return Some(Self::Require(origin));
        }
        let path = path_of(value, scope);
        if path.start != Start::Text || !path.text.is_empty() {
            return Some(Self::Path(path));
        }
        package_of(value, scope).map(Self::Loader)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequireOrigin {
    /// `const load = require`
    Alias,
    /// `createRequire(import.meta.url)`
    ThisFile,
    /// `createRequire(configFile)`, whose specifiers may be relative to another file.
    Unknown,
}

impl RequireOrigin {
    pub(super) fn of(value: &Expr) -> Option<Self> {
        match unwrapped(value) {
            Expr::Ident(variable) if variable.sym == "require" => Some(Self::Alias),
            Expr::Call(call) if callee_names(call.callee.as_expr()?).1 == "createRequire" => {
                let is_own = matches!(&call.args[..], [file] if is_own_file(&file.expr));
                Some(if is_own { Self::ThisFile } else { Self::Unknown })
            }
            _ => None,
        }
    }
}

/// The constants of a whole file, gathered ahead of a walk.
///
/// The migration has no time for the extra walks, and is its own [`Scope`].
#[derive(Default)]
pub struct Constants {
    unresolved: SyntaxContext,
    constants: FxHashMap<Id, Constant>,
}

impl Constants {
    pub fn new(parsed: &Parsed) -> Self {
        let (program, unresolved) = (&parsed.program, parsed.unresolved);
        let mut writes = Writes::default();
        program.visit_with(&mut writes);
        let mut gatherer = Gatherer { writes, found: Self { unresolved, ..Self::default() } };
        program.visit_with(&mut gatherer);
        // A function can use a constant that is declared below it.
        if !gatherer.found.constants.is_empty() {
            program.visit_with(&mut gatherer);
        }
        gatherer.found
    }

    pub fn path(&self, expr: &Expr) -> Path {
        path_of(expr, self)
    }

    pub fn is_own_file(&self, expr: &Expr) -> bool {
        holds_own_file(expr, self)
    }

    pub fn is_own_folder(&self, expr: &Expr) -> bool {
        is_own_folder(expr, self)
    }
}

impl Scope for Constants {
    const FORMS: Forms = Forms::All;

    fn is_global(&self, variable: &Ident) -> bool {
        variable.ctxt == self.unresolved
    }

    fn constant(&self, variable: &Ident) -> Option<&Constant> {
        self.constants.get(&variable.to_id())
    }
}

/// How often each variable is declared or assigned.
#[derive(Default)]
struct Writes(FxHashMap<Id, u32>);

impl Visit for Writes {
    fn visit_binding_ident(&mut self, binding: &BindingIdent) {
        *self.0.entry(binding.to_id()).or_default() += 1;
    }
}

struct Gatherer {
    writes: Writes,
    found: Constants,
}

impl Visit for Gatherer {
    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        for (local, loader) in imported_loaders(declaration) {
            self.found.constants.insert(local.to_id(), Constant::Loader(loader));
        }
        declaration.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        declarator.visit_children_with(self);
        let (Some(name), Some(value)) = (declarator.name.as_ident(), &declarator.init) else {
            return;
        };
        if self.writes.0.get(&name.to_id()) != Some(&1) {
            return;
        }
        match Constant::of(value, &self.found) {
            // Its specifiers cannot be resolved, and a move must not change them.
            None | Some(Constant::Require(RequireOrigin::Unknown)) => {}
            Some(constant) => drop(self.found.constants.insert(name.to_id(), constant)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recognize::snippet::Snippet;

    fn held(code: &str) -> Option<Constant> {
        let snippet = Snippet::new(code);
        snippet.constants.constant(snippet.last().as_ident().unwrap()).cloned()
    }

    #[test]
    fn a_variable_counts_only_if_it_is_given_one_value() {
        assert!(matches!(held("let lib = './lib'; lib"), Some(Constant::Path(_))));
        assert!(held("let lib = './lib'; lib = './src'; lib").is_none());
        assert!(held("const lib = './lib'; { var other = lib } var other = 1; other").is_none());
    }

    #[test]
    fn a_constant_can_be_declared_below_its_use() {
        let Some(Constant::Path(path)) = held("var db = lib + '/db', lib = './lib'; db") else {
            panic!("`db` holds no path");
        };
        assert_eq!(path.specifier().as_deref(), Some("./lib/db"));
    }

    #[test]
    fn the_own_folder_is_told_from_a_path_that_starts_there() {
        assert!(matches!(held("const a = __dirname, b = a; b"), Some(Constant::OwnFolder)));
        assert!(matches!(held("const a = __dirname + '/lib'; a"), Some(Constant::Path(_))));
    }

    #[test]
    fn a_require_for_another_file_is_not_followed() {
        assert!(held("const load = createRequire(configFile); load").is_none());
        assert!(matches!(
            held("const load = createRequire(__filename); load"),
            Some(Constant::Require(RequireOrigin::ThisFile))
        ));
    }
}
