//! Gives sloppy-mode code its strict equivalent, since a module is always strict.
//!
//! ```js
//! 0755              // 0o755
//! count = 0;        // globalThis.count = 0;
//! var package;      // var pkg;
//! ```

use regraft_base::edit::{Code, Level, Range};
use regraft_js::facts::{Sloppy, SloppyKind, SloppyThis};
use regraft_js::syntax::names::capitalised;
use regraft_js::syntax::print;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;

pub const IMPLICIT_GLOBAL: Code = Code {
    name: "implicit-global",
    level: Level::Review,
    meaning: "An assignment to an undeclared name. It is declared if no other file uses the name, \
              and written as `globalThis.name` otherwise",
    next_step: "Check whether it was meant to be global.",
};

impl Emitter<'_> {
    pub(super) fn leave_sloppy_mode(&mut self) {
        for directive in &self.facts.strict_directives {
            if self.source.comments_in(*directive).is_empty() {
                self.buffer.remove_statement(*directive);
            }
        }
        let mut callee_names: FxHashMap<u32, String> = FxHashMap::default();
        let mut is_declared: FxHashMap<&str, bool> = FxHashMap::default();
        let is_unassigned =
            |it: &&Sloppy| matches!(it.kind, SloppyKind::Global { is_assigned: false, .. });
        let unassigned: FxHashSet<_> = self
            .facts
            .sloppy
            .iter()
            .filter(is_unassigned)
            .map(|it| it.range.of(self.source.text))
            .collect();
        for sloppy in &self.facts.sloppy {
            let (range, old) = (sloppy.range, sloppy.range.of(self.source.text));
            let keyed = |shorthand: bool, value: String, style| {
                if shorthand { print::property(old, &value, style) } else { value }
            };
            let new = match &sloppy.kind {
                SloppyKind::Literal(modern) => modern.clone(),
                SloppyKind::Global { shorthand, .. } => {
                    if *is_declared.entry(old).or_insert_with(|| {
                        self.settle_global(old, range.start, !unassigned.contains(old))
                    }) {
                        continue;
                    }
                    keyed(*shorthand, format!("globalThis.{old}"), self.style)
                }
                SloppyKind::Reserved { name, shorthand } => {
                    if !self.scope.renamed.contains_key(&**name) {
                        let plain = format!("{name}Value");
                        let new = self
                            .scope
                            .unique(&[if name == "package" { "pkg" } else { &plain }, &plain]);
                        self.scope.renamed.insert(name, new);
                    }
                    keyed(*shorthand, self.scope.renamed[&**name].clone(), self.style)
                }
                SloppyKind::Shadowed(name) => {
                    self.scope.unique(&[&format!("unused{}", capitalised(name))])
                }
                SloppyKind::RedundantVar => {
                    self.buffer.remove_statement(range);
                    continue;
                }
                SloppyKind::BlockFunction(name) => {
                    self.buffer.insert(range.start, format!("var {name} = "));
                    self.buffer.insert(range.end, ";");
                    continue;
                }
                SloppyKind::Callee { name: Some(name), .. } => name.to_string(),
                SloppyKind::Callee { name: None, name_at } => {
                    let name = callee_names.entry(*name_at).or_insert_with(|| {
                        let name = self.scope.unique(&["recurse"]);
                        self.name_function(*name_at, &name);
                        name
                    });
                    name.clone()
                }
                SloppyKind::This(receiver) => {
                    let Some(text) = self.strict_this(receiver, range) else { continue };
                    text
                }
            };
            self.buffer.replace(range, &new);
        }
    }

    /// Declares a global that only this file knows, and returns whether it did.
    fn settle_global(&mut self, name: &str, offset: u32, is_only_assigned: bool) -> bool {
        let is_own = is_only_assigned
            && name.starts_with(char::is_lowercase)
            && !self.plan.survey.is_shared_global(self.id, name);
        if is_own {
            self.block.prelude.push(self.statement(&format!("let {name}")));
        }
        let outcome = if is_own {
            "is now a variable of this file, since no other file uses it"
        } else {
            "is now spelled out as a global"
        };
        self.remark(&IMPLICIT_GLOBAL, offset, format!("`{name}` was not declared, and {outcome}."));
        is_own
    }

    fn strict_this(&self, receiver: &SloppyThis, this: Range) -> Option<String> {
        let before = self.source.slice(0, self.source.previous_token_end(this.start));
        let may_join = self.source.starts_line(this.start)
            && before.ends_with(|c: char| c.is_alphanumeric() || "_$)]}'\"`".contains(c))
            && !self.style.semicolons;
        let maybe_global = format!("{}(this ?? globalThis)", if may_join { ";" } else { "" });
        match receiver {
            SloppyThis::Global => Some("globalThis".into()),
            SloppyThis::MaybeGlobal => Some(maybe_global),
            SloppyThis::MaybePrimitive => Some("Object(this ?? globalThis)".into()),
            SloppyThis::IfCalledPlainly(name) => {
                self.plan.shape(self.id).called_plainly.contains(name).then_some(maybe_global)
            }
        }
    }

    /// Code without semicolons is usually in the style that has a space before every parameter list.
    pub(super) fn name_function(&mut self, name_at: u32, name: &str) {
        let next = self.source.skip_spaces(name_at);
        let is_function = self.source.slice(next, self.source.end()).starts_with('(');
        let keeps_space = !is_function || self.style.space_after_name;
        self.buffer.overwrite(
            Range::new(name_at, next),
            format!(" {name}{}", if keeps_space { " " } else { "" }),
        );
    }
}
