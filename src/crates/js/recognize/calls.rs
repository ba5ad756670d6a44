//! Tells which row of the table of loaders a call is, and how sure that is.
//!
//! ```js
//! const load = require('proxyquire').noCallThru();
//! load('./db', stubs);    // proxyquire for certain: the variable leads to its package
//! rewire('./db');         // rewire by its name alone: it may be the project's own helper
//! ```

use swc_ecma_ast::{CallExpr, Callee, Expr, ExprOrSpread};

use super::constants::{Constant, RequireOrigin, Scope};
use super::loaders::{Loader, REQUIRE, RESOLVE, System};
use super::paths::path_of;
use crate::syntax::expr::{callee_names, member_of, string_literal, unwrapped};

/// `proxyquire.noCallThru().noPreserveCache().load` has five. Without a limit, each call of a long
/// chain would go through all the calls before it.
const MAX_LINKS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    pub loader: &'static Loader,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It is Node's own global, a test runner's object, or a value from the loader's package.
    Certain,
    /// It is a `require` that the file made or renamed: `createRequire(import.meta.url)`.
    OwnRequire,
    /// It is only named like the loader, as the parameter in `define(function (require) {})` is.
    Name,
}

/// The loader that `callee(...arguments)` calls.
pub fn load_of(callee: &Expr, arguments: &[ExprOrSpread], scope: &impl Scope) -> Option<Load> {
    by_origin(callee, scope).or_else(|| by_name(callee, arguments, scope))
}

fn by_origin(callee: &Expr, scope: &impl Scope) -> Option<Load> {
    let own_require = |loader| Some(Load { loader, evidence: Evidence::OwnRequire });
    let root = root_of(callee);
    let is_root = |expr: &Expr| std::ptr::eq(unwrapped(expr), root);
    match origin_of(root, scope)? {
        Origin::Package(loader) => Some(Load { loader, evidence: Evidence::Certain }),
        Origin::Require if is_root(callee) => own_require(&REQUIRE),
        Origin::Require
            if callee_names(callee).1 == "resolve" && is_root(&member_of(callee)?.obj) =>
        {
            own_require(&RESOLVE)
        }
        Origin::Require => None,
    }
}

/// The loader whose package `value` comes from, as `require('proxyquire').noCallThru()` does.
pub(super) fn package_of(value: &Expr, scope: &impl Scope) -> Option<&'static Loader> {
    match origin_of(root_of(value), scope)? {
        Origin::Package(loader) => Some(loader),
        Origin::Require => None,
    }
}

/// The `a` of `a.b().c`. A call with arguments gives something new, and so is a root itself.
fn root_of(mut expr: &Expr) -> &Expr {
    for _ in 0..MAX_LINKS {
        expr = match unwrapped(expr) {
            Expr::Member(member) => &member.obj,
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) if args.is_empty() => {
                callee
            }
            root => return root,
        };
    }
    expr
}

enum Origin {
    Require,
    Package(&'static Loader),
}

fn origin_of(root: &Expr, scope: &impl Scope) -> Option<Origin> {
    match root {
        Expr::Ident(variable) => match scope.constant(variable)? {
            Constant::Require(_) => Some(Origin::Require),
            Constant::Loader(loader) => Some(Origin::Package(loader)),
            Constant::OwnFile | Constant::OwnFolder | Constant::Path(_) => None,
        },
        Expr::Call(_) if RequireOrigin::of(root) == Some(RequireOrigin::ThisFile) => {
            Some(Origin::Require)
        }
        Expr::Call(call) => required_package(call, scope).map(Origin::Package),
        _ => None,
    }
}

/// `require('proxyquire')`
fn required_package(call: &CallExpr, scope: &impl Scope) -> Option<&'static Loader> {
    let (callee, argument) = (call.callee.as_expr()?, &call.args.first()?.expr);
    let is_require = callee_names(callee).1 == "require"
        || matches!(scope.constant(callee.as_ident()?), Some(Constant::Require(_)));
    if !is_require {
        return None;
    }
    match string_literal(argument) {
        Some((name, _)) => Loader::of_package(name),
        None => Loader::of_package(&path_of(argument, scope).specifier()?),
    }
}

fn by_name(callee: &Expr, arguments: &[ExprOrSpread], scope: &impl Scope) -> Option<Load> {
    let (object, name) = callee_names(callee);
    let rows = Loader::named(name);
    if rows.is_empty() {
        return None;
    }
    // The `require` of `require(...)`, or the `module` of `module.require(...)`.
    let variable = match member_of(callee) {
        Some(member) => start_of_chain(&member.obj).as_ident(),
        None => unwrapped(callee).as_ident(),
    };
    let object = match variable {
        Some(variable) if !object.is_empty() => &variable.sym,
        _ => object,
    };
    let takes_relative_path =
        || arguments.first().is_some_and(|first| path_of(&first.expr, scope).starts_with_a_dot());
    let loader = *rows.iter().find(|row| {
        row.belongs_to(object)
            || (row.belongs_to_anything() && !object.is_empty() && takes_relative_path())
    })?;
    let is_certain = match loader.system {
        System::Node => variable.is_some_and(|it| scope.is_global(it)),
        // A runner's object is the same whether it is a global or imported.
        System::Registry | System::Vitest => variable.is_some(),
        System::Library | System::Tap | System::EsModules | System::Bundler => false,
    };
    Some(Load { loader, evidence: if is_certain { Evidence::Certain } else { Evidence::Name } })
}

/// The `runner` of `runner.mock('./a').unmock('./b')`, where each call returns its object.
/// Any other expression is its own start.
fn start_of_chain(expr: &Expr) -> &Expr {
    let whole = unwrapped(expr);
    let mut start = whole;
    let mut methods = Vec::new();
    while let Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) = start {
        let rows = Loader::named(callee_names(callee).1);
        let row = rows.iter().find(|row| row.returns_its_object());
        let Some((row, member)) = row.zip(member_of(callee)) else { return whole };
        methods.push(row);
        start = unwrapped(&member.obj);
    }
    match start {
        Expr::Ident(object) if methods.iter().all(|row| row.belongs_to(&object.sym)) => start,
        _ => whole,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::SiteKind;
    use crate::facts::collect;
    use crate::recognize::loaders::Action;
    use crate::recognize::snippet::Snippet;

    fn load(code: &str) -> Option<Load> {
        let snippet = Snippet::new(code);
        let call = snippet.last().as_call().unwrap();
        load_of(call.callee.as_expr()?, &call.args, &snippet.constants)
    }

    fn judged(code: &str) -> Option<(Action, Evidence)> {
        load(code).map(|load| (load.loader.action, load.evidence))
    }

    /// What the migration makes of the call that names `./db`.
    fn site_of(code: &str) -> Option<SiteKind> {
        let mut sites = collect(code, Snippet::new(code).parsed).sites.into_iter();
        Some(sites.find(|site| site.specifier.fixed() == Some("./db"))?.kind)
    }

    #[test]
    fn only_the_global_require_is_certain() {
        let certain = Some((Action::Require, Evidence::Certain));
        assert_eq!(judged("require('./db')"), certain);
        assert_eq!(judged("(require as any)('./db')"), certain);
        assert_eq!(judged("module['require']('./db')"), certain);
        assert_eq!(judged("require.resolve('./db')"), Some((Action::Resolve, Evidence::Certain)));

        let by_name = Some((Action::Require, Evidence::Name));
        assert_eq!(judged("function require() {} require('./db')"), by_name);
        assert_eq!(judged("(0, require)('./db')"), by_name);
        assert_eq!(judged("loader.require('./db')"), None);
        assert_eq!(judged("path.resolve('./db')"), None);
    }

    #[test]
    fn a_file_can_make_its_own_require() {
        let made = "const load = createRequire(import.meta.url);";
        let own = |action| Some((action, Evidence::OwnRequire));
        assert_eq!(judged(&format!("{made} load('./db')")), own(Action::Require));
        assert_eq!(judged(&format!("{made} load.resolve('./db')")), own(Action::Resolve));
        assert_eq!(judged(&format!("{made} load.main.resolve('./db')")), None);
        assert_eq!(judged("const load = require; load('./db')"), own(Action::Require));
    }

    #[test]
    fn a_require_that_is_called_as_it_is_made_has_to_be_this_files() {
        let own = "createRequire(import.meta.url)('./db')";
        assert_eq!(judged(own), Some((Action::Require, Evidence::OwnRequire)));
        assert_eq!(site_of(own), Some(SiteKind::CreatedRequire));
        assert_eq!(judged("createRequire(configFile)('./db')"), None);
    }

    #[test]
    fn a_package_is_followed_under_any_name() {
        let proxyquire = Loader::of_package("proxyquire").unwrap();
        for code in [
            "const load = require('proxyquire'); load('./db', {})",
            "const a = require('proxyquire'), b = a.noCallThru(); b.noPreserveCache().load('./db')",
            "const name = 'proxyquire', load = require(name); load('./db', {})",
            "import load from 'proxyquire'; load('./db', {})",
            "import load = require('proxyquire'); load('./db', {})",
            "require('proxyquire')('./db', {})",
        ] {
            let expected = Load { loader: proxyquire, evidence: Evidence::Certain };
            assert_eq!(load(code), Some(expected), "{code}");
            assert_eq!(site_of(code), Some(SiteKind::Loader), "{code}");
        }
    }

    #[test]
    fn what_a_loader_gives_is_no_loader() {
        assert_eq!(load("const rewire = require('rewire'); rewire('./a').__get__('./db')"), None);
    }

    #[test]
    fn the_migration_takes_no_helper_for_the_package_that_it_is_named_after() {
        let code = "const rewire = require('./helpers'); rewire('./db')";
        assert_eq!(judged(code), Some((Action::Require, Evidence::Name)));
        assert_eq!(site_of(code), None);
    }

    #[test]
    fn the_parameter_of_a_tap_test_can_have_any_name() {
        assert_eq!(load("subtest.mock('./db', {})").unwrap().loader.system, System::Tap);
        assert_eq!(site_of("subtest.mock('./db', {})"), Some(SiteKind::Loader));
        assert_eq!(load("server.mock('GET /users')"), None);
        assert_eq!(load("mock('./db')"), None);
    }
}
