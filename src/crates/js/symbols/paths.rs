//! Works out the paths that a file builds from literals, constants and its own place.

use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::modules::{Loader, is_relative};
use crate::syntax::expr::{callee_names, member_of, string_literal};

/// Constants can double each other, and no path is longer.
const MAX_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    #[default]
    Text,
    OwnFolder,
    WorkingFolder,
}

/// As much of a string as is known from its start. The default knows nothing.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub start: Start,
    /// What follows the start, so after a folder it opens with a slash.
    pub text: String,
    pub is_complete: bool,
}

impl Path {
    pub fn of(start: Start, text: &str) -> Self {
        Self { start, text: text.to_owned(), is_complete: true }
    }

    fn then(mut self, next: Self) -> Self {
        if self.is_complete && self.start == Start::Text && self.text.is_empty() {
            return next;
        }
        if self.is_complete {
            let fits = next.start == Start::Text && self.text.len() + next.text.len() < MAX_BYTES;
            self.text.push_str(if fits { &next.text } else { "" });
            self.is_complete = fits && next.is_complete;
        }
        self
    }

    /// The way from the folder that it starts in: all of it, or the folders that are known.
    pub fn way(&self) -> Option<String> {
        let known = match self.is_complete {
            true => &self.text,
            false => &self.text[..self.text.rfind('/')? + 1],
        };
        match self.start {
            Start::Text => is_relative(known).then(|| known.to_owned()),
            _ => (known.is_empty() || known.starts_with('/')).then(|| format!(".{known}")),
        }
    }

    /// The specifier that loads the same.
    pub fn specifier(&self) -> Option<String> {
        match self.start {
            Start::Text if self.is_complete => Some(self.text.clone()),
            Start::OwnFolder if self.is_complete => self.way(),
            _ => None,
        }
    }

    /// As `fs` reads it, which knows nothing of the file that calls it.
    pub fn on_disk(self) -> Self {
        if self.start != Start::Text || self.text.is_empty() || self.text.starts_with('/') {
            return self;
        }
        Self::of(Start::WorkingFolder, "/").then(self)
    }
}

/// The variables of a file that are given one value, where that is a path or `require`.
#[derive(Default)]
pub struct Constants {
    writes: FxHashMap<Id, u32>,
    paths: FxHashMap<Id, Path>,
    own_folders: FxHashSet<Id>,
    requires: FxHashSet<Id>,
}

struct Writes<'a>(&'a mut FxHashMap<Id, u32>);

impl Visit for Writes<'_> {
    fn visit_binding_ident(&mut self, binding: &BindingIdent) {
        *self.0.entry(binding.to_id()).or_default() += 1;
    }
}

impl Visit for Constants {
    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        declarator.visit_children_with(self);
        let (Some(name), Some(init)) = (declarator.name.as_ident(), &declarator.init) else {
            return;
        };
        let id = name.to_id();
        if self.writes.get(&id) != Some(&1) {
            return;
        }
        let path = self.path(init);
        if self.is_own_folder(init) {
            self.own_folders.insert(id);
        } else if init.is_ident_ref_to("require")
            || argument_of(init, "createRequire").is_some_and(is_own_file)
        {
            self.requires.insert(id);
        } else if path.start != Start::Text || !path.text.is_empty() {
            self.paths.insert(id, path);
        }
    }
}

impl Constants {
    pub fn of(program: &Program) -> Self {
        let mut constants = Self::default();
        program.visit_with(&mut Writes(&mut constants.writes));
        program.visit_with(&mut constants);
        // A function can use a constant that is declared below it.
        if !constants.paths.is_empty() || !constants.own_folders.is_empty() {
            program.visit_with(&mut constants);
        }
        constants
    }

    /// Like [`Loader::of`], and knows the other names of `require`.
    pub fn loader(&self, callee: &Expr) -> Option<Loader> {
        let is_require =
            |it: &Expr| it.as_ident().is_some_and(|it| self.requires.contains(&it.to_id()));
        match member_of(callee) {
            None if is_require(callee) => Some(Loader::Require),
            Some(member) if is_require(&member.obj) && callee_names(callee).1 == "resolve" => {
                Some(Loader::Resolve)
            }
            _ => Loader::of(callee),
        }
    }

    /// Whether `expr` is the file's folder, wherever the file may lie.
    pub fn is_own_folder(&self, expr: &Expr) -> bool {
        let is_folder_url = |expr: &Expr| {
            let path = expr.as_new().and_then(url_argument).and_then(string_literal);
            path.is_some_and(|(text, _)| matches!(text, "." | "./"))
        };
        match expr {
            Expr::Ident(it) => it.sym == "__dirname" || self.own_folders.contains(&it.to_id()),
            _ => {
                is_meta(expr, "dirname")
                    || argument_of(expr, "dirname").is_some_and(is_own_file)
                    || argument_of(expr, "fileURLToPath").is_some_and(is_folder_url)
            }
        }
    }

    pub fn path(&self, expr: &Expr) -> Path {
        let empty = || Path::of(Start::Text, "");
        let known = match expr.unwrap_parens() {
            expr if self.is_own_folder(expr) => Some(Path::of(Start::OwnFolder, "")),
            Expr::Ident(ident) => self.paths.get(&ident.to_id()).cloned(),
            Expr::TsAs(TsAsExpr { expr, .. })
            | Expr::TsConstAssertion(TsConstAssertion { expr, .. }) => Some(self.path(expr)),
            Expr::Tpl(template) => {
                let mut values = template.exprs.iter().map(|it| self.path(it));
                Some(template.quasis.iter().fold(empty(), |path, quasi| {
                    let text = Path::of(Start::Text, &quasi.raw);
                    path.then(text).then(values.next().unwrap_or_else(empty))
                }))
            }
            sum @ Expr::Bin(BinExpr { op: BinaryOp::Add, .. }) => {
                Some(terms(sum).into_iter().fold(empty(), |path, it| path.then(self.path(it))))
            }
            Expr::New(new) => url_argument(new)
                .map(|it| self.path(it))
                .filter(|it| !it.text.starts_with('/') && !it.text.contains(':'))
                .map(|it| Path::of(Start::OwnFolder, "/").then(it)),
            Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(key), .. }) => {
                matches!(&*key.sym, "href" | "pathname").then(|| self.path(obj))
            }
            Expr::Call(call) => self.result(call),
            other => string_literal(other).map(|(text, _)| Path::of(Start::Text, text)),
        };
        known.unwrap_or_default()
    }

    fn result(&self, call: &CallExpr) -> Option<Path> {
        let callee = call.callee.as_expr()?;
        let mut arguments = call.args.iter().map(|it| match it.spread {
            None => self.path(&it.expr),
            Some(_) => Path::default(),
        });
        match callee_names(callee) {
            ("process", "cwd") => Some(Path::of(Start::WorkingFolder, "")),
            (_, "resolve") if self.loader(callee) == Some(Loader::Resolve) => {
                arguments.next().filter(|_| call.args.len() == 1)
            }
            (_, "fileURLToPath" | "pathToFileURL") => arguments.next().map(Path::on_disk),
            (_, "normalize") => arguments.next().filter(|it| it.start != Start::Text),
            (_, "dirname") => {
                let inner = arguments.next().filter(|it| it.start != Start::Text && it.is_complete);
                Some(inner?.then(Path::of(Start::Text, "/..")))
            }
            (object, name @ ("join" | "resolve")) if object != "Promise" => {
                // Arrays and promises have functions of these names too.
                let first =
                    arguments.next().filter(|it| it.start != Start::Text || object == "path");
                let joined = arguments.fold(first?, |path, next| {
                    let starts_afresh = next.start != Start::Text || next.text.starts_with('/');
                    match name == "resolve" && starts_afresh {
                        true => next,
                        false => path.then(Path::of(Start::Text, "/")).then(next),
                    }
                });
                Some(if name == "resolve" { joined.on_disk() } else { joined })
            }
            _ => None,
        }
    }
}

fn is_meta(expr: &Expr, key: &str) -> bool {
    member_of(expr).is_some() && callee_names(expr) == ("meta", key)
}

fn is_own_file(expr: &Expr) -> bool {
    expr.is_ident_ref_to("__filename")
        || is_meta(expr, "filename")
        || is_meta(argument_of(expr, "fileURLToPath").unwrap_or(expr), "url")
}

pub fn argument_of<'a>(expr: &'a Expr, function: &str) -> Option<&'a Expr> {
    let call = expr.as_call().filter(|call| call.args.len() == 1)?;
    (callee_names(call.callee.as_expr()?).1 == function).then(|| &*call.args[0].expr)
}

/// The `path` of `new URL(path, import.meta.url)`.
pub fn url_argument(new: &NewExpr) -> Option<&Expr> {
    let [path, base] = new.args.as_deref()? else { return None };
    (callee_names(&new.callee).1 == "URL" && is_meta(&base.expr, "url")).then_some(&path.expr)
}

/// The operands of `a + b + c`.
pub fn terms(mut expr: &Expr) -> Vec<&Expr> {
    let mut terms = Vec::new();
    while let Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) = expr {
        terms.push(&**right);
        expr = left;
    }
    terms.push(expr);
    terms.reverse();
    terms
}
