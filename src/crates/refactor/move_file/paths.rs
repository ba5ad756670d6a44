//! Finds the paths that start in a script's own folder, or at a constant that leads on from there.
//!
//! ```text
//! path.join(__dirname, 'a', name)    __dirname + '/a'    new URL('./a', import.meta.url)
//! ```

use regraft_base::edit::Range;
use regraft_js::recognize::paths::{Path, Start, argument_of, terms, url_argument};
use regraft_js::syntax::expr::{callee_names, string_literal};
use regraft_js::syntax::range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::path_site::{FixedPath, PathSite, Shape};
use super::sites::Collector;
use super::spelling::split_glob;

impl Collector<'_> {
    /// `__dirname`, or another way to say it.
    pub(super) fn is_anchor(&self, expr: &Expr) -> bool {
        self.constants.is_own_folder(expr)
    }

    /// An anchor, or a known path from one: `root` after `const root = join(__dirname, '..')`.
    fn is_origin(&self, expr: &Expr) -> bool {
        let path = self.constants.path(expr);
        path.start == Start::OwnFolder && path.specifier().is_some()
    }

    /// Makes the last path start at `origin`. Unless that is a bare anchor, returns it to be walked.
    fn start_at<'e>(&mut self, origin: &'e Expr) -> Option<&'e Expr> {
        if self.is_anchor(origin) {
            return None;
        }
        self.sites.paths.last_mut()?.origin = self.constants.path(origin).way();
        Some(origin)
    }

    fn add_fixed(&mut self, expr: &Expr, path: Path, follows_the_file: bool) {
        let range = range(expr);
        self.sites.fixed_paths.push(FixedPath { path, range, follows_the_file, updated_to: None });
    }

    fn push(&mut self, literal: Range, is_complete: bool, shape: Shape) {
        let whole = literal.of(self.text);
        let (text, is_complete) = match split_glob(whole) {
            Some((folders, _)) => (folders, false),
            None if is_complete => (whole.split(['?', '#']).next().unwrap_or(whole), true),
            None => (&whole[..whole.rfind('/').map_or(0, |slash| slash + 1)], false),
        };
        let range = Range::new(literal.start, literal.start + text.len() as u32);
        self.sites.paths.push(PathSite {
            text: text.to_owned(),
            is_complete,
            range,
            origin: None,
            shape,
        });
    }

    pub(super) fn add_path(&mut self, literal: Range, is_complete: bool) {
        self.push(literal, is_complete, Shape::Reference);
    }

    /// The argument of `require.context` or of `import.meta.glob`.
    pub(super) fn pattern(&mut self, expr: &Expr) {
        let Some((text, Range { start, end })) = string_literal(expr) else { return };
        if text.trim_start_matches('!').starts_with('.') {
            let literal = Range::new(start + u32::from(text.starts_with('!')), end);
            self.push(literal, true, Shape::Specifier);
        }
    }

    /// The literal that `expr` starts with, whether that is all of it, and its other parts.
    ///
    /// For `'./a/' + name`, that is `./a/`, `false` and `name`.
    fn head<'e>(&self, expr: &'e Expr) -> Option<(Range, bool, Vec<&'e Expr>)> {
        let terms = terms(expr);
        let (range, others) = match terms[0] {
            Expr::Tpl(template) => {
                (range(&template.quasis[0]), template.exprs.iter().map(|it| &**it).collect())
            }
            first => (string_literal(first)?.1, Vec::new()),
        };
        let others = [&others[..], &terms[1..]].concat();
        Some((range, others.is_empty(), others))
    }

    /// `require('./locales/' + name)`
    pub(super) fn computed_specifier(&mut self, expr: &Expr) -> bool {
        let Some((head, _, others)) = self.head(expr).filter(|it| it.0.start < it.0.end) else {
            let path = self.constants.path(expr);
            if path.start == Start::Text && argument_of(expr, "resolve").is_none() {
                self.add_fixed(expr, path, true);
            }
            return false;
        };
        if !head.of(self.text).starts_with("./") && !head.of(self.text).starts_with("../") {
            return false;
        }
        self.push(head, false, Shape::Specifier);
        others.iter().for_each(|other| other.visit_with(self));
        true
    }

    /// If `expr` is a path from an origin, notes it, walks its other parts and returns true.
    pub(super) fn anchored_path(&mut self, expr: &Expr) -> bool {
        let known = self.sites.paths.len();
        let others = match expr {
            Expr::New(new) => self.url(new),
            Expr::Call(call) => self.joined(call),
            Expr::Tpl(template) => self.interpolated(template),
            Expr::Bin(BinExpr { op: BinaryOp::Add, .. }) => Some(self.concatenated(expr)),
            _ => return false,
        };
        if self.sites.paths.len() == known {
            let path = self.constants.path(expr);
            let climbs = argument_of(expr, "dirname").is_some();
            let only_converts = expr.as_call().is_some_and(|it| it.args.len() == 1) && !climbs;
            if path.start == Start::WorkingFolder
                || path.start == Start::OwnFolder && !only_converts
            {
                self.add_fixed(expr, path, climbs);
            }
        } else if let (site, path) = (&self.sites.paths[known], self.constants.path(expr))
            && path.is_complete
            && !site.is_complete
            && split_glob(&path.text).is_none()
        {
            // In `join(__dirname, 'lib', NAME)` the constant stays as it is, since it may have other uses.
            let updated_to =
                Some(format!("{}/{}", site.origin.as_deref().unwrap_or("."), site.text));
            let range = range(expr);
            self.sites.fixed_paths.push(FixedPath {
                path,
                range,
                follows_the_file: false,
                updated_to,
            });
        }
        others.iter().flatten().for_each(|other| other.visit_with(self));
        others.is_some()
    }

    /// `new URL('./a', import.meta.url)`. Like `interpolated`, `concatenated` and `joined`, it
    /// returns the parts left to walk.
    fn url<'e>(&mut self, new: &'e NewExpr) -> Option<Vec<&'e Expr>> {
        let head = self.head(url_argument(new)?).filter(|(head, ..)| head.start < head.end);
        let Some((head, is_complete, others)) = head else {
            self.sites.loose_anchors.push(range(new));
            return None;
        };
        if !head.of(self.text).starts_with('/') && !head.of(self.text).contains(':') {
            self.add_path(head, is_complete);
        }
        Some(others)
    }

    /// The `'/a'` of `__dirname + '/a'`. Without its slash it would be no path below the folder.
    fn suffix(&mut self, literal: Range, is_complete: bool) -> Option<()> {
        literal.of(self.text).starts_with('/').then(|| {
            self.push(Range::new(literal.start + 1, literal.end), is_complete, Shape::Suffix);
        })
    }

    /// `` `${__dirname}/a` ``
    fn interpolated<'e>(&mut self, template: &'e Tpl) -> Option<Vec<&'e Expr>> {
        let (origin, others) = template.exprs.split_first().filter(|it| self.is_origin(it.0))?;
        self.suffix(range(&template.quasis[1]), others.is_empty())?;
        Some(others.iter().map(|it| &**it).chain(self.start_at(origin)).collect())
    }

    /// `__dirname + '/a'`
    fn concatenated<'e>(&mut self, sum: &'e Expr) -> Vec<&'e Expr> {
        let mut terms = terms(sum);
        let anchor = terms.iter().position(|term| self.is_origin(term));
        let literal = anchor.and_then(|at| Some((at, string_literal(terms.get(at + 1)?)?.1)));
        if let Some((at, literal)) = literal
            && self.suffix(literal, terms.len() == at + 2).is_some()
        {
            let origin = self.start_at(terms[at]);
            terms.splice(at..at + 2, origin);
        }
        terms
    }

    /// The arguments of `path.resolve(__filename, '../a')`, whose first `..` leads to the folder.
    fn joined_to_file<'e>(&mut self, arguments: &'e [ExprOrSpread]) -> Option<Vec<&'e Expr>> {
        let (file, rest) =
            arguments.split_first().filter(|it| self.constants.is_own_file(&it.0.expr))?;
        let literals: Vec<_> = rest.iter().map_while(|it| string_literal(&it.expr)).collect();
        let way = match literals[..] {
            [(text, at)] if text.len() > 3 && text.starts_with("../") => {
                Range::new(at.start + 3, at.end)
            }
            [("..", _), (text, at)] if !text.starts_with('/') => at,
            _ => {
                self.sites.loose_anchors.push(range(&file.expr));
                return None;
            }
        };
        self.push(way, literals.len() == rest.len(), Shape::Suffix);
        Some(rest[literals.len()..].iter().map(|it| &*it.expr).collect())
    }

    /// `path.join(__dirname, 'a')` or `path.resolve(__dirname, 'a')`
    fn joined<'e>(&mut self, call: &'e CallExpr) -> Option<Vec<&'e Expr>> {
        let (object, name) = callee_names(call.callee.as_expr()?);
        if !matches!(name, "join" | "resolve") || matches!(object, "Promise" | "require") {
            return None;
        }
        if let Some(others) = self.joined_to_file(&call.args) {
            return Some(others);
        }
        let (anchor, rest) = call.args.split_first().filter(|it| self.is_origin(&it.0.expr))?;
        // To `resolve`, a leading slash starts afresh.
        let is_folder_or_file = |text: &str| {
            split_glob(text).is_none()
                && !text.contains('\\')
                && (name == "join" || !text.starts_with('/'))
        };
        let literals = rest
            .iter()
            .map_while(|it| string_literal(&it.expr).filter(|it| is_folder_or_file(it.0)));
        let (texts, pieces): (Vec<_>, Vec<_>) = literals.unzip();
        let others: Vec<_> = rest[pieces.len()..].iter().map(|it| &*it.expr).collect();
        if let (true, Some((head, _, inner))) =
            (pieces.is_empty(), others.first().and_then(|it| self.head(it)))
            && head.of(self.text).contains('/')
            && !head.of(self.text).starts_with('/')
        {
            self.push(head, false, Shape::Suffix);
            return Some(
                [&inner[..], &others[1..], self.start_at(&anchor.expr).as_slice()].concat(),
            );
        }
        if let ([piece], true) = (&pieces[..], texts.iter().all(|it| it.starts_with('/'))) {
            self.push(Range::new(piece.start + 1, piece.end), true, Shape::Suffix);
        } else {
            let start = range(&anchor.expr).end;
            let whole = Range::new(start, pieces.last().map_or(start, |last| last.end + 1));
            let text = texts.join("/").trim_start_matches('/').to_owned();
            let gaps = pieces
                .iter()
                .scan(start, |end, it| Some(Range::new(std::mem::replace(end, it.end), it.start)));
            // A comment between the arguments would be lost.
            if gaps.into_iter().any(|gap| gap.of(self.text).contains('/')) {
                return None;
            }
            self.sites.paths.push(PathSite {
                text,
                is_complete: true,
                range: whole,
                origin: None,
                shape: Shape::Arguments { pieces },
            });
        }
        self.sites.paths.last_mut()?.is_complete &= others.is_empty();
        Some(others.into_iter().chain(self.start_at(&anchor.expr)).collect())
    }
}
