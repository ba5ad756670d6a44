//! Works out the paths that a file builds from literals, constants and its own place.
//!
//! ```js
//! path.join(__dirname, 'lib', 'db.js')   // all of it: /lib/db.js in the file's own folder
//! `./locales/${name}.json`               // only its start: ./locales/
//! ```

use swc_ecma_ast::*;

use super::calls::load_of;
use super::constants::{Constant, Scope};
use super::loaders::Action;
use crate::project::is_relative;
use crate::syntax::expr::{callee_names, member_of, string_literal, unwrapped};

/// No path is longer, and constants can double each other: `b = a + a, c = b + b`.
const MAX_BYTES: usize = 4096;

/// Which ways to build a path are worked out. The rest count as unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forms {
    /// Literals, `+`, templates, and `path.join` or `path.resolve` from the file's own folder.
    ///
    /// This is for the migration, which puts one string in the place of a specifier that is known.
    /// That would also drop any `require.resolve`, `new URL` or `process.cwd()` inside it.
    Joined,
    /// Also URLs, `path.dirname`, `path.normalize`, `require.resolve` and the working folder.
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// With its own first letter: `'./lib'`.
    #[default]
    Text,
    /// `__dirname`
    OwnFolder,
    /// `process.cwd()`
    WorkingFolder,
}

/// As much of a string as is known from its start. The default knows nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub start: Start,
    /// What follows the start: the `/lib` of `path.join(__dirname, 'lib')`.
    pub text: String,
    pub is_complete: bool,
}

impl Path {
    pub fn of(start: Start, text: &str) -> Self {
        if text.len() >= MAX_BYTES {
            return Self { start, ..Self::default() };
        }
        Self { start, text: text.to_owned(), is_complete: true }
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// `'./db'`, or `'../' + name`.
    pub fn starts_with_a_dot(&self) -> bool {
        self.start == Start::Text && self.text.starts_with('.')
    }

    /// `self + next`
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

    /// The relative path from the folder that it starts in: all of it, or the folders that are
    /// known.
    pub fn way(&self) -> Option<String> {
        let known = match self.is_complete {
            true => &self.text,
            false => &self.text[..self.text.rfind('/')? + 1],
        };
        match self.start {
            Start::Text => is_relative(known).then(|| known.to_owned()),
            _ => Some(format!(".{}", after_a_folder(known)?)),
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

    /// All that is known, as one would write it in the file: `../lib/db-` for
    /// `__dirname + '/../lib/db-' + name`.
    pub fn into_relative(self) -> Option<String> {
        match self.start {
            Start::Text => Some(self.text),
            Start::OwnFolder => {
                let rest = after_a_folder(&self.text)?.trim_start_matches('/').replace("//", "/");
                let rest = rest.strip_prefix("./").unwrap_or(&rest);
                Some(if rest.starts_with("..") { rest.to_owned() } else { format!("./{rest}") })
            }
            Start::WorkingFolder => None,
        }
    }

    /// As `fs` reads it, for which `'./data'` starts in the working folder.
    pub fn on_disk(self) -> Self {
        if self.start != Start::Text || self.text.is_empty() || self.text.starts_with('/') {
            return self;
        }
        Self::of(Start::WorkingFolder, "/").then(self)
    }
}

/// The way that `text` leads on from a folder that it is appended to.
///
/// Without a slash it only lengthens the folder's name, as in `__dirname + '-old'`. That leads
/// nowhere known, unless it climbs out at once: `__dirname + './../lib'`.
fn after_a_folder(text: &str) -> Option<&str> {
    if text.is_empty() || text.starts_with('/') {
        return Some(text);
    }
    let rest = &text[text.find('/')?..];
    (rest == "/.." || rest.starts_with("/../")).then_some(rest)
}

pub fn path_of<S: Scope>(expr: &Expr, scope: &S) -> Path {
    let known = match unwrapped(expr) {
        Expr::Lit(Lit::Str(string)) => string.value.as_str().map(text),
        expr if is_own_folder(expr, scope) => Some(Path::of(Start::OwnFolder, "")),
        Expr::Ident(variable) => match scope.constant(variable) {
            Some(Constant::Path(path)) => Some(path.clone()),
            _ => None,
        },
        Expr::Tpl(template) => Some(interpolated(template, scope)),
        Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) => {
            Some(append(path_of(left, scope), right, scope))
        }
        Expr::Call(call) => result_of(call, scope),
        _ if S::FORMS == Forms::Joined => None,
        Expr::New(new) => url_argument(new).and_then(|relative| url(relative, scope)),
        Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(key), .. }) => {
            matches!(&*key.sym, "href" | "pathname").then(|| path_of(obj, scope))
        }
        _ => None,
    };
    known.unwrap_or_default()
}

fn text(text: &str) -> Path {
    Path::of(Start::Text, text)
}

fn append(path: Path, next: &Expr, scope: &impl Scope) -> Path {
    if path.is_complete { path.then(path_of(next, scope)) } else { path }
}

fn interpolated(template: &Tpl, scope: &impl Scope) -> Path {
    let mut path = text("");
    for (position, piece) in template.quasis.iter().enumerate() {
        let piece = piece.cooked.as_ref().and_then(|cooked| cooked.as_str());
        path = path.then(piece.map(text).unwrap_or_default());
        if let Some(value) = template.exprs.get(position) {
            path = append(path, value, scope);
        }
    }
    path
}

/// `new URL(relative, import.meta.url)`
fn url(relative: &Expr, scope: &impl Scope) -> Option<Path> {
    let relative = path_of(relative, scope);
    let is_absolute = relative.text.starts_with('/') || relative.text.contains(':');
    (!is_absolute).then(|| Path::of(Start::OwnFolder, "/").then(relative))
}

fn result_of<S: Scope>(call: &CallExpr, scope: &S) -> Option<Path> {
    let callee = call.callee.as_expr()?;
    let mut arguments = call.args.iter().map(|it| match it.spread {
        None => path_of(&it.expr, scope),
        Some(_) => Path::default(),
    });
    let finds_a_module =
        || load_of(callee, &call.args, scope).is_some_and(|it| it.loader.action == Action::Resolve);
    match callee_names(callee) {
        (_, "resolve") if finds_a_module() => match (S::FORMS, call.args.len()) {
            (Forms::All, 1) => arguments.next(),
            _ => None,
        },
        (object, name @ ("join" | "resolve")) if object != "Promise" => {
            let first = arguments.next()?;
            // Arrays and promises have functions of these names too: `lines.join('/')`.
            if first.start == Start::Text && (object != "path" || S::FORMS == Forms::Joined) {
                return None;
            }
            let path = joined(first, arguments, name == "resolve");
            (S::FORMS == Forms::All || path.start == Start::OwnFolder).then_some(path)
        }
        _ if S::FORMS == Forms::Joined => None,
        ("process", "cwd") => Some(Path::of(Start::WorkingFolder, "")),
        (_, "fileURLToPath" | "pathToFileURL") => arguments.next().map(Path::on_disk),
        (_, "normalize") => arguments.next().filter(|it| it.start != Start::Text),
        (_, "dirname") => {
            let inner = arguments.next().filter(|it| it.start != Start::Text && it.is_complete)?;
            Some(inner.then(text("/..")))
        }
        _ => None,
    }
}

/// `path.join(first, ...others)`, or `path.resolve`, which starts afresh at each absolute path.
fn joined(first: Path, others: impl Iterator<Item = Path>, resolves: bool) -> Path {
    let path = others.fold(first, |path, next| {
        let is_absolute = next.start != Start::Text || next.text.starts_with('/');
        if resolves && is_absolute { next } else { path.then(text("/")).then(next) }
    });
    if resolves { path.on_disk() } else { path }
}

/// Whether `expr` is the file's folder, wherever the file may lie.
pub fn is_own_folder<S: Scope>(expr: &Expr, scope: &S) -> bool {
    // `new URL('.', import.meta.url)`
    let is_folder_url = |expr: &Expr| {
        let path = expr.as_new().and_then(url_argument).and_then(string_literal);
        path.is_some_and(|(text, _)| matches!(text, "." | "./"))
    };
    match expr {
        // An ES module that declares this name means by it what CommonJS does.
        Expr::Ident(it) if it.sym == "__dirname" && S::FORMS == Forms::All => true,
        Expr::Ident(it) if scope.is_global(it) => it.sym == "__dirname",
        Expr::Ident(it) => matches!(scope.constant(it), Some(Constant::OwnFolder)),
        Expr::Call(_) if S::FORMS == Forms::All => {
            argument_of(expr, "dirname").is_some_and(|it| holds_own_file(it, scope))
                || argument_of(expr, "fileURLToPath").is_some_and(is_folder_url)
        }
        _ => is_meta(expr, "dirname"),
    }
}

/// Also through a variable.
pub(super) fn holds_own_file(expr: &Expr, scope: &impl Scope) -> bool {
    let inner = argument_of(expr, "fileURLToPath").unwrap_or(expr).as_ident();
    is_own_file(expr)
        || inner.is_some_and(|it| matches!(scope.constant(it), Some(Constant::OwnFile)))
}

/// `__filename`, or one of the ways to write it in an ES module.
pub(super) fn is_own_file(expr: &Expr) -> bool {
    expr.is_ident_ref_to("__filename")
        || is_meta(expr, "filename")
        || is_meta(argument_of(expr, "fileURLToPath").unwrap_or(expr), "url")
}

/// `import.meta.key`
fn is_meta(expr: &Expr, key: &str) -> bool {
    member_of(expr).is_some_and(|member| unwrapped(&member.obj).is_meta_prop())
        && callee_names(expr).1 == key
}

/// The `x` of `function(x)` or `anything.function(x)`.
pub fn argument_of<'a>(expr: &'a Expr, function: &str) -> Option<&'a Expr> {
    let call = expr.as_call()?;
    let [argument] = &call.args[..] else { return None };
    (callee_names(call.callee.as_expr()?).1 == function).then_some(&argument.expr)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::Specifier;
    use crate::facts::collect;
    use crate::recognize::snippet::Snippet;

    /// The path, with `…` for a rest that is not known.
    fn path(code: &str) -> String {
        let snippet = Snippet::new(code);
        let Path { start, text, is_complete } = snippet.constants.path(snippet.last());
        let start = match start {
            Start::Text => "",
            Start::OwnFolder => "<own>",
            Start::WorkingFolder => "<cwd>",
        };
        format!("{start}{text}{}", if is_complete { "" } else { "…" })
    }

    /// Likewise, for what the migration makes of `require(argument)`.
    fn required(argument: &str) -> String {
        let code = format!("require({argument})");
        match collect(&code, Snippet::new(&code).parsed).sites.pop().unwrap().specifier {
            Specifier::Fixed(text) => text.into(),
            Specifier::Computed { prefix } => format!("{prefix}…"),
        }
    }

    #[test]
    fn sums_and_templates_are_known_up_to_the_first_unknown() {
        assert_eq!(path("const lib = './lib'; `${lib}/db` + '.js'"), "./lib/db.js");
        assert_eq!(path("`./locales/${name}.json`"), "./locales/…");
        assert_eq!(path("name + '/db.js'"), "…");
        assert_eq!(path("'node ' + __dirname"), "node …");
        assert_eq!(required("__dirname + '/../lib/db-' + name"), "../lib/db-…");
    }

    #[test]
    fn joins_start_in_a_folder() {
        assert_eq!(path("path.join(__dirname, 'lib', name, 'x')"), "<own>/lib/…");
        assert_eq!(path("join(import.meta.dirname, ...parts)"), "<own>/…");
        assert_eq!(path("path.join(process.cwd(), 'lib')"), "<cwd>/lib");
        assert_eq!(path("path.resolve('lib')"), "<cwd>/lib");
        assert_eq!(path("lines.join('./')"), "…");
        assert_eq!(path("Promise.resolve(__dirname)"), "…");
    }

    #[test]
    fn resolve_starts_afresh_at_an_absolute_path() {
        assert_eq!(path("path.resolve(__dirname, 'lib', '/etc')"), "/etc");
        assert_eq!(path("path.join(__dirname, 'lib', '/etc')"), "<own>/lib//etc");
        assert_eq!(required("path.resolve(__dirname, '/etc')"), "…");
        assert_eq!(required("path.resolve(__dirname, 'a', __dirname + '/b')"), "./b");
    }

    #[test]
    fn an_es_module_has_its_own_ways_to_say_where_it_is() {
        assert_eq!(path("path.dirname(fileURLToPath(import.meta.url))"), "<own>");
        assert_eq!(path("fileURLToPath(new URL('../db.js', import.meta.url))"), "<own>/../db.js");
        assert_eq!(path("new URL('db.js', import.meta.url).pathname"), "<own>/db.js");
        assert_eq!(path("new URL('https://example.com', import.meta.url)"), "…");
    }

    #[test]
    fn the_migration_reads_only_what_it_can_replace() {
        assert_eq!(required("path.join(__dirname, './lib', 'db')"), "./lib/db");
        for argument in [
            "require.resolve('./db')",
            "path.join(process.cwd(), 'db')",
            "path.join(path.dirname(__filename), 'db')",
            "path.join('..', 'db')",
        ] {
            assert_eq!(required(argument), "…", "{argument}");
            assert!(!path(argument).ends_with('…'), "{argument}");
        }
    }

    #[test]
    fn text_with_no_slash_only_lengthens_the_name_of_the_folder() {
        let way = |code| {
            let snippet = Snippet::new(code);
            snippet.constants.path(snippet.last()).way()
        };
        assert_eq!(required("__dirname + '-old/db'"), "…");
        assert_eq!(way("__dirname + '-old/db'"), None);
        assert_eq!(required("__dirname + './../db'"), "../db");
        assert_eq!(required("__dirname + '../../db'"), "../db");
        assert_eq!(way("__dirname + './../db'").as_deref(), Some("./../db"));
    }

    #[test]
    fn compiled_and_typed_code_builds_the_same_paths() {
        for argument in [
            "(0, _path.join)(__dirname, 'db')",
            "path['join'](__dirname!, 'db' satisfies string)",
            "`${__dirname}/\\x64b`",
            "'' + __dirname + '/db'",
        ] {
            assert_eq!(path(argument), "<own>/db", "{argument}");
            assert_eq!(required(argument), "./db", "{argument}");
        }
    }

    #[test]
    fn a_variable_named_meta_is_not_this_files() {
        assert_eq!(path("path.join(meta.dirname, 'db')"), "…");
        assert_eq!(path("new URL('db', meta.url)"), "…");
    }

    #[test]
    fn a_sum_can_have_many_terms_but_not_grow_without_end() {
        assert_eq!(
            required(&format!("'./'{}", " + 'a'".repeat(20))),
            format!("./{}", "a".repeat(20))
        );
        let doubled: String = (0..40).map(|n| format!("const a{} = a{n} + a{n};", n + 1)).collect();
        let longest = path(&format!("const a0 = 'x'; {doubled} a40"));
        assert!(longest.ends_with('…') && longest.len() < MAX_BYTES);
    }
}
