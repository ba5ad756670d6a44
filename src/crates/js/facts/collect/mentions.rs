//! Strings that may name a file of the project, other than as a specifier.
//!
//! ```js
//! fork(path.join(__dirname, 'worker.js'));   // runs it
//! fs.readFileSync('./template.js');          // reads it as text
//! const plugins = ['./plugin.js'];           // may do anything with it
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_ecma_ast::*;

use super::Collector;
use super::access::{Reference, Root};
use crate::facts::{Mention, Purpose, SymbolId};
use crate::recognize::constants::Constant;
use crate::recognize::paths::{Path, Start, path_of};
use crate::syntax::range;

/// A longer string is prose or code.
const MAX_BYTES: usize = 512;
/// A file with more paths is a table, and comparing them all would be quadratic.
const MAX_COMPARED: usize = 512;

impl Collector<'_> {
    fn mention(&mut self, range: Range, path: Path, purpose: Purpose) {
        let (anchored, complete) = (path.start == Start::OwnFolder, path.is_complete);
        if path.is_unknown() || (!anchored && path.text.len() > MAX_BYTES) {
            return;
        }
        if let Some(path) = path.into_relative() {
            self.facts.mentions.push(Mention { range, path, anchored, complete, purpose });
        }
    }

    pub(super) fn note_string(&mut self, string: &Str) {
        let Some(value) = string.value.as_str() else { return };
        self.facts.traits.checks_not_found_code |=
            value == "MODULE_NOT_FOUND" || value.starts_with("Cannot find module");
        self.note_code_text(value);
        if value.starts_with("./") || value.starts_with("../") || value.contains(".js") {
            self.mention(range(string), Path::of(Start::Text, value), Purpose::Unknown);
        }
    }

    /// Notes a string that is CommonJS itself, such as `'module.exports = 1'`.
    pub(super) fn note_code_text(&mut self, text: &str) {
        self.facts.traits.has_commonjs_text |= text.len() > 9
            && (text.contains("exports") && text.contains('=') || text.contains("require("));
    }

    /// Notes a sum or a template that starts in the file's folder: `__dirname + '/worker.js'`.
    pub(super) fn note_built_path(&mut self, expr: &Expr) {
        // Most sums are messages, for which no string is worth building.
        if !starts_with_a_literal(expr) {
            self.note_if_anchored(expr);
        }
    }

    /// Notes a call such as `path.join(__dirname, 'worker.js')`.
    pub(super) fn note_if_anchored(&mut self, expr: &Expr) {
        let path = path_of(expr, self);
        if path.start == Start::OwnFolder {
            self.mention(range(expr), path, Purpose::Unknown);
        }
    }

    /// Notes the paths that are given to a function of `fs` or `child_process`, going by its
    /// `name`.
    pub(super) fn note_path_arguments(&mut self, name: &str, arguments: &[ExprOrSpread]) {
        let purpose = match name.strip_suffix("Sync").unwrap_or(name) {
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
        if let Some(first) = arguments.first() {
            self.mention(range(&first.expr), path_of(&first.expr, self), purpose);
        }
    }

    /// Forgets `lib` in `const lib = join(__dirname, 'lib')` if it only starts other paths, since
    /// those say all that is done with it.
    pub(super) fn drop_bases_of_paths(&mut self, references: &[Reference]) {
        let mentions = &mut self.facts.mentions;
        if mentions.len() < 2 || mentions.len() > MAX_COMPARED {
            return;
        }
        let is_path =
            |id: &SymbolId| matches!(self.bindings[*id].constant, Some(Constant::Path(_)));
        let mut bases: FxHashMap<SymbolId, bool> = FxHashMap::default();
        for reference in references {
            if let Root::Symbol(id) = reference.root
                && is_path(&id)
            {
                let starts_a_path =
                    mentions.iter().any(|it| it.anchored && it.range.contains(reference.range));
                *bases.entry(id).or_insert(true) &=
                    starts_a_path && self.facts.symbols[id].is_constant();
            }
        }
        let ends: Vec<_> = bases
            .iter()
            .filter(|(_, is_base)| **is_base)
            .map(|(id, _)| self.facts.symbols[*id].ready_at)
            .collect();
        mentions.retain(|it| {
            !(it.anchored && it.purpose == Purpose::Unknown && ends.contains(&it.range.end))
        });
    }

    /// `spawn('node', ['-r', './setup.js', './main.js'])`
    fn note_command(&mut self, arguments: &[ExprOrSpread]) {
        let words = arguments.iter().flat_map(|argument| match &*argument.expr {
            Expr::Array(list) => list.elems.iter().flatten().collect(),
            _ => vec![argument],
        });
        let mut purpose = Purpose::Run;
        for word in words {
            let path = path_of(&word.expr, self);
            if matches!(&*path.text, "-r" | "--require") {
                purpose = Purpose::Preloaded;
            } else {
                self.mention(range(&word.expr), path, purpose);
                purpose = Purpose::Run;
            }
        }
    }
}

fn starts_with_a_literal(mut expr: &Expr) -> bool {
    while let Expr::Bin(BinExpr { op: BinaryOp::Add, left, .. }) = expr {
        expr = left;
    }
    match expr {
        Expr::Tpl(template) => !template.quasis[0].raw.is_empty(),
        other => other.is_lit(),
    }
}
