//! What becomes of an expression's value.
//!
//! ```js
//! db.users.find(id);     // `db` has two links, `users` and `find`, and then a call
//! db.ready = true;       // one link, and then an assignment
//! if (db) use(db);       // no link: it is tested, and then lent
//! ```

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::{Expr, Lit, MemberExpr, MemberProp, ObjectPat, ObjectPatProp, PropName};

use super::Collector;
use crate::facts::{RoutineId, SiteId, SymbolId};
use crate::syntax::expr::unwrapped;

/// A chain of properties, and what is done at its end.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// How many properties the chain has.
    pub depth: u8,
    /// `None` where a key is computed.
    pub first: Option<&'a Atom>,
    pub second: Option<&'a Atom>,
    pub last: Option<&'a Atom>,
    /// The expression up to and including the first link.
    pub first_range: Range,
    pub action: Action,
    /// The pattern that takes the value apart.
    pub pattern: Option<&'a ObjectPat>,
    /// The variable or key that the value is given to.
    pub name: Option<&'a Atom>,
    /// Where the action has happened; 0 for the end of the expression itself.
    pub end: u32,
    /// It stands for a key and a value at once: `{ db }`.
    pub shorthand: bool,
    /// The value is what its function returns.
    pub is_result: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `value;`
    Discard,
    /// Only its type, truth or identity matters: `if (value)`.
    Test,
    /// Its properties are looked through, and nothing holds on to it: `Object.keys(value)`.
    Enumerate,
    /// It goes where it cannot be followed: `return value`.
    Read,
    Await,
    /// It is the first argument of a call: `use(value)`.
    Lend {
        discarded: bool,
        /// A string follows it, as in `stub(object, 'name')`.
        is_keyed: bool,
    },
    /// Its properties are changed, as by `Object.assign`.
    Mutate,
    Call(Call),
    Construct,
    /// `class extends value {}`
    Extend,
    Assign,
    /// `++` or `+=`.
    Update,
    /// No action in the code. After `const run = value`, it stands for the calls to `run`.
    Alias,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    pub discarded: bool,
    pub takes_callback: bool,
    pub awaited: bool,
    /// The top-level code ends with this call, or with waiting for it.
    pub is_last: bool,
}

impl Action {
    pub fn writes(self) -> bool {
        matches!(self, Self::Assign | Self::Update)
    }
}

impl<'a> Access<'a> {
    pub const READ: Self = Self::to(Action::Read);
    pub const TEST: Self = Self::to(Action::Test);

    pub const fn to(action: Action) -> Self {
        Self {
            depth: 0,
            first: None,
            second: None,
            last: None,
            first_range: Range { start: 0, end: 0 },
            action,
            pattern: None,
            name: None,
            end: 0,
            shorthand: false,
            is_result: false,
        }
    }

    pub fn named(name: Option<&'a Atom>) -> Self {
        Self { name, ..Self::READ }
    }

    pub fn ending_at(self, end: u32) -> Self {
        Self { end, ..self }
    }

    /// The access that the object of `object.key` gets.
    pub fn through(self, key: Option<&'a Atom>, whole: Range) -> Self {
        Self {
            depth: self.depth.saturating_add(1),
            first: key,
            second: self.first,
            last: if self.depth == 0 { key } else { self.last },
            first_range: whole,
            end: self.end.max(whole.end),
            pattern: None,
            shorthand: false,
            ..self
        }
    }

    pub fn first_is(&self, name: &str) -> bool {
        self.first.is_some_and(|first| first == name)
    }

    /// The action applies to the value itself.
    pub fn is(&self, action: Action) -> bool {
        self.depth == 0 && self.action == action
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Symbol(SymbolId),
    Site(SiteId),
}

/// An [`Access`] to a variable or a site, kept until the walk is over.
pub struct Reference {
    pub root: Root,
    pub range: Range,
    pub end: u32,
    pub routine: RoutineId,
    /// It may be skipped even though its routine runs.
    pub guarded: bool,
    pub strict: bool,
    pub in_loop: bool,
    pub depth: u8,
    pub first: Option<Atom>,
    pub second: Option<Atom>,
    pub last: Option<Atom>,
    pub action: Action,
}

impl Collector<'_> {
    /// Notes a reference. `const { a, b } = value` counts as reading `value.a` and `value.b`.
    pub(super) fn refer(&mut self, root: Root, range: Range, access: Access<'_>) {
        let Some(pattern) = access.pattern else {
            return self.references.push(Reference {
                root,
                range,
                end: access.end.max(range.end),
                routine: self.at.routine,
                guarded: self.at.may_be_skipped(),
                strict: self.at.strict,
                in_loop: self.at.in_loop,
                depth: access.depth,
                first: access.first.cloned(),
                second: access.second.cloned(),
                last: access.last.cloned(),
                action: access.action,
            });
        };
        for property in &pattern.props {
            let key = match property {
                ObjectPatProp::KeyValue(pair) => property_key(&pair.key),
                ObjectPatProp::Assign(shorthand) => Some(shorthand.key.sym.clone()),
                ObjectPatProp::Rest(_) => None,
            };
            self.refer(root, range, Access::READ.through(key.as_ref(), range));
        }
    }
}

pub fn member_key(member: &MemberExpr) -> Option<Atom> {
    match &member.prop {
        MemberProp::Ident(name) => Some(name.sym.clone()),
        MemberProp::Computed(computed) => literal_key(&computed.expr),
        MemberProp::PrivateName(_) => None,
    }
}

pub fn property_key(key: &PropName) -> Option<Atom> {
    match key {
        PropName::Ident(name) => Some(name.sym.clone()),
        PropName::Str(string) => string.value.as_str().map(Atom::from),
        PropName::Num(number) => integer_key(number.value),
        PropName::Computed(computed) => literal_key(&computed.expr),
        PropName::BigInt(_) => None,
    }
}

pub fn literal_key(expr: &Expr) -> Option<Atom> {
    match unwrapped(expr) {
        Expr::Lit(Lit::Str(string)) => string.value.as_str().map(Atom::from),
        Expr::Lit(Lit::Num(number)) => integer_key(number.value),
        _ => None,
    }
}

/// Rust and JavaScript only agree on how to print the plain integers.
fn integer_key(value: f64) -> Option<Atom> {
    (value.fract() == 0.0 && value < 1e15).then(|| value.to_string().into())
}

/// `object.key`, taken apart.
pub fn as_member(expr: &Expr) -> Option<(&Expr, Atom)> {
    let member = unwrapped(expr).as_member()?;
    Some((&member.obj, member_key(member)?))
}

/// The name at the end of `f` or `a.b.f`.
pub fn last_name(expr: &Expr) -> Option<Atom> {
    match unwrapped(expr) {
        Expr::Ident(ident) => Some(ident.sym.clone()),
        Expr::Member(member) => member_key(member),
        Expr::Seq(sequence) => last_name(sequence.exprs.last()?),
        _ => None,
    }
}

/// The `a` of `a.b.c`.
pub fn chain_root(mut expr: &Expr) -> &Expr {
    while let Expr::Member(member) = unwrapped(expr) {
        expr = &member.obj;
    }
    unwrapped(expr)
}
