//! Works out strings that are built from constants and `__dirname`.

use regraft_base::edit::Range;
use swc_ecma_ast::*;

use super::access::{as_member, last_name};
use super::{Collector, unwrapped};
use crate::modules::facts::{Mention, Purpose};
use crate::syntax::range;

/// Longer strings are not paths, and deeper sums are not worth following.
const MAX_LENGTH: usize = 512;
const MAX_DEPTH: u8 = 12;

#[derive(Clone, Debug, Default)]
pub struct PathText {
    pub text: String,
    /// `text` follows the folder of the file.
    pub anchored: bool,
    /// If not, `text` is only how the string starts.
    pub complete: bool,
}

impl PathText {
    fn plain(text: &str) -> Option<Self> {
        (text.len() <= MAX_LENGTH).then(|| Self {
            text: text.to_owned(),
            anchored: false,
            complete: true,
        })
    }

    fn append(&mut self, separator: &str, next: Option<Self>) {
        if !self.complete {
            return;
        }
        self.text.push_str(separator);
        match next.filter(|next| !next.anchored && self.text.len() <= MAX_LENGTH) {
            Some(next) => {
                self.text.push_str(&next.text);
                self.complete = next.complete;
            }
            None => self.complete = false,
        }
    }

    /// As a specifier or a path relative to the file.
    pub fn into_relative(self) -> String {
        if !self.anchored {
            return self.text;
        }
        let rest = self.text.trim_start_matches('/').replace("//", "/");
        let rest = rest.strip_prefix("./").unwrap_or(&rest);
        if rest.starts_with("..") { rest.to_owned() } else { format!("./{rest}") }
    }
}

impl Collector<'_> {
    pub(super) fn path_text(&self, expr: &Expr) -> Option<PathText> {
        self.evaluate(expr, MAX_DEPTH)
    }

    fn evaluate(&self, expr: &Expr, depth: u8) -> Option<PathText> {
        let depth = depth.checked_sub(1)?;
        match unwrapped(expr) {
            Expr::Lit(Lit::Str(string)) => PathText::plain(string.value.as_str()?),
            Expr::Ident(_) if self.is_global(expr, "__dirname") => Some(here()),
            Expr::Member(member) if member.obj.is_meta_prop() => {
                (as_member(expr)?.1 == "dirname").then(here)
            }
            Expr::Ident(ident) => self.binding_of(ident)?.text.clone(),
            Expr::Tpl(template) => {
                let quasi = |index: usize| {
                    PathText::plain(template.quasis[index].cooked.as_ref()?.as_str()?)
                };
                let mut text = quasi(0)?;
                for (index, part) in template.exprs.iter().enumerate() {
                    if index == 0 && text.text.is_empty() {
                        text = self.evaluate(part, depth)?;
                    } else {
                        text.append("", self.evaluate(part, depth));
                    }
                    text.append("", quasi(index + 1));
                }
                Some(text)
            }
            Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) => {
                let mut text = self.evaluate(left, depth)?;
                text.append("", self.evaluate(right, depth));
                Some(text)
            }
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                self.joined(callee, args, depth)
            }
            _ => None,
        }
    }

    /// `path.join(__dirname, ...)` and `path.resolve(__dirname, ...)`.
    fn joined(&self, callee: &Expr, arguments: &[ExprOrSpread], depth: u8) -> Option<PathText> {
        let name = last_name(callee).filter(|name| name == "join" || name == "resolve")?;
        if as_member(callee).is_some_and(|(object, _)| {
            self.is_global(object, "require") || self.is_global(object, "Promise")
        }) {
            return None;
        }
        let (first, others) = arguments.split_first()?;
        let mut text = self.evaluate(&first.expr, depth).filter(|first| first.anchored)?;
        for other in others {
            let part = self.evaluate(&other.expr, depth).filter(|_| other.spread.is_none());
            if name == "resolve" && part.as_ref().is_some_and(|part| part.text.starts_with('/')) {
                return None;
            }
            text.append("/", part);
        }
        Some(text)
    }

    fn mention(&mut self, range: Range, text: PathText, purpose: Purpose) {
        let PathText { anchored, complete, .. } = text;
        self.facts.mentions.push(Mention {
            range,
            path: text.into_relative(),
            anchored,
            complete,
            purpose,
        });
    }

    pub(super) fn note_string(&mut self, string: &Str) {
        let Some(value) = string.value.as_str() else { return };
        self.facts.traits.checks_not_found_code |=
            value == "MODULE_NOT_FOUND" || value.starts_with("Cannot find module");
        self.note_code_text(value);
        let may_be_path =
            value.starts_with("./") || value.starts_with("../") || value.contains(".js");
        if let (true, Some(text)) = (may_be_path, PathText::plain(value)) {
            self.mention(range(string), text, Purpose::Unknown);
        }
    }

    pub(super) fn note_code_text(&mut self, text: &str) {
        self.facts.traits.has_commonjs_text |= text.len() > 9
            && (text.contains("exports") && text.contains('=') || text.contains("require("));
    }

    pub(super) fn note_built_path(&mut self, expr: &Expr) {
        if let Some(text) = self.anchored_text(expr) {
            self.mention(range(expr), text, Purpose::Unknown);
        }
    }

    /// Looks at how a sum starts before it builds any string.
    fn anchored_text(&self, expr: &Expr) -> Option<PathText> {
        let mut first = expr;
        for _ in 0..MAX_DEPTH {
            first = match first {
                Expr::Bin(sum) => &sum.left,
                Expr::Tpl(template) => template.exprs.first()?,
                Expr::Lit(_) => return None,
                _ => break,
            };
        }
        self.path_text(expr).filter(|text| text.anchored)
    }

    pub(super) fn note_path_arguments(
        &mut self,
        callee: &Expr,
        name: &str,
        arguments: &[ExprOrSpread],
        call: Range,
    ) {
        let purpose = match name.strip_suffix("Sync").unwrap_or(name) {
            "join" | "resolve" => {
                if let Some(text) = self.joined(callee, arguments, MAX_DEPTH) {
                    self.mention(call, text, Purpose::Unknown);
                }
                return;
            }
            "readFile" | "createReadStream" | "sendFile" => Purpose::ReadAsText,
            "readdir" | "opendir" => Purpose::Listed,
            "writeFile" | "createWriteStream" | "outputFile" => {
                self.facts.traits.writes_files = true;
                Purpose::Written
            }

            "fork" | "spawn" | "exec" | "execFile" | "execa" | "Worker" => {
                return self.note_command(arguments);
            }
            _ => return,
        };
        if let Some(first) = arguments.first()
            && let Some(text) = self.path_text(&first.expr)
        {
            self.mention(range(&first.expr), text, purpose);
        }
    }

    fn note_command(&mut self, arguments: &[ExprOrSpread]) {
        let words = arguments.iter().flat_map(|argument| match &*argument.expr {
            Expr::Array(list) => list.elems.iter().flatten().collect(),
            _ => vec![argument],
        });
        let mut purpose = Purpose::Run;
        for word in words {
            let text = self.path_text(&word.expr);
            let preloads =
                text.as_ref().is_some_and(|text| matches!(&*text.text, "-r" | "--require"));
            if let (Some(text), false) = (text, preloads) {
                self.mention(range(&word.expr), text, purpose);
            }
            purpose = if preloads { Purpose::Preloaded } else { Purpose::Run };
        }
    }
}

fn here() -> PathText {
    PathText { text: String::new(), anchored: true, complete: true }
}
