//! Whether code needs parentheses in the place where it is put.
//!
//! ```text
//! double(a + b)      double($X) -> $X * 2      (a + b) * 2
//! ```

use regraft_js::grammar::{Grammar, Node, has_error};

use super::kinds::{code_in, is_field};

/// How tightly code holds together, loosest first. Types borrow the levels of their operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sequence,
    Assignment,
    Ternary,
    /// `as` binds like `<`, but its type would take in a following `&`, `|` or `<`.
    Cast,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Power,
    Unary,
    Update,
    /// `new A`, with no arguments.
    BareNew,
    Primary,
    Parenthesized,
}

impl Level {
    pub fn of(node: &Node<'_>) -> Self {
        match &*node.kind() {
            "parenthesized_expression" | "parenthesized_type" => Self::Parenthesized,
            "sequence_expression" => Self::Sequence,
            "arrow_function"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "yield_expression" => Self::Assignment,
            "conditional_type" | "constructor_type" | "function_type" | "infer_type" => {
                Self::Assignment
            }
            "ternary_expression" => Self::Ternary,
            "as_expression" | "satisfies_expression" => Self::Cast,
            "binary_expression" => Self::of_operator(node),
            "union_type" => Self::BitOr,
            "intersection_type" => Self::BitAnd,
            "await_expression" | "type_assertion" | "unary_expression" => Self::Unary,
            "index_type_query" | "readonly_type" => Self::Unary,
            "update_expression" => Self::Update,
            "new_expression" if node.field("arguments").is_none() => Self::BareNew,
            _ => Self::Primary,
        }
    }

    /// `None` if it is no expression.
    pub fn of_text(text: &str, grammar: Grammar) -> Option<Self> {
        let tree =
            grammar.parse(&format!("({text}\n)")).ok().filter(|it| !has_error(&it.root()))?;
        let parentheses = tree.root().child(0)?.child(0)?;
        code_in(&parentheses).next().map(|it| Self::of(&it))
    }

    fn of_operator(binary: &Node<'_>) -> Self {
        match &*binary.field("operator").map(|operator| operator.text()).unwrap_or_default() {
            "??" => Self::Coalesce,
            "||" => Self::Or,
            "&&" => Self::And,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "==" | "!=" | "===" | "!==" => Self::Equality,
            "<<" | ">>" | ">>>" => Self::Shift,
            "+" | "-" => Self::Sum,
            "*" | "/" | "%" => Self::Product,
            "**" => Self::Power,
            _ => Self::Relation,
        }
    }
}

/// What the code around a place would make of a leading `{`, `function` or `class`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Opens {
    Nothing,
    ArrowBody,
    /// `export default` would end after a function or class, unless that is all there is.
    DefaultExport {
        is_all: bool,
    },
    Statement,
}

/// What a place in the code asks of an expression that is put there.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Code at this level or a looser one needs parentheses.
    above: Option<Level>,
    /// The one exception, as for `a - b` on the left of `- c`.
    except: Option<Level>,
    opens: Opens,
    is_constructor: bool,
    /// `1.toString()` does not parse.
    is_before_dot: bool,
    /// Here `in` would make a `for` into a `for ... in`.
    starts_loop: bool,
}

impl Slot {
    pub const FREE: Self = Self {
        above: None,
        except: None,
        opens: Opens::Nothing,
        is_constructor: false,
        is_before_dot: false,
        starts_loop: false,
    };
    pub const STATEMENT: Self = Self { opens: Opens::Statement, ..Self::FREE };

    pub fn of(node: &Node<'_>) -> Self {
        let Some(parent) = node.parent() else { return Self::FREE };
        let is = |field| is_field(&parent, field, node);
        let is_first = || code_in(&parent).next().is_some_and(|it| it.node_id() == node.node_id());
        let primary = (Some(Level::BareNew), None);
        let (above, except) = match &*parent.kind() {
            "binary_expression" => operand(Level::of(&parent), is("left")),
            "await_expression" | "type_assertion" | "unary_expression" => {
                (Some(Level::Power), None)
            }
            "index_type_query" | "readonly_type" => (Some(Level::Power), None),
            "ternary_expression" if is("condition") => (Some(Level::Cast), None),
            "as_expression" | "satisfies_expression" if is_first() => {
                (Some(Level::Equality), Some(Level::Cast))
            }
            "member_expression" | "subscript_expression" if is("object") => primary,
            "call_expression" if is("function") => primary,
            "new_expression" if is("constructor") => primary,
            "assignment_expression" | "augmented_assignment_expression" if is("left") => primary,
            "array_type" | "instantiation_expression" | "lookup_type" if is_first() => primary,
            "class_heritage"
            | "decorator"
            | "extends_clause"
            | "non_null_expression"
            | "optional_type"
            | "update_expression" => primary,
            "union_type" => (Some(Level::And), None),
            "intersection_type" => (Some(Level::BitXor), None),
            "conditional_type" if is("left") || is("right") => (Some(Level::Assignment), None),
            "expression_statement"
            | "for_statement"
            | "parenthesized_expression"
            | "return_statement"
            | "sequence_expression"
            | "subscript_expression"
            | "template_substitution"
            | "throw_statement" => (None, None),
            _ => (Some(Level::Sequence), None),
        };
        Self {
            above,
            except,
            opens: opens(node),
            is_constructor: parent.kind() == "new_expression" && is("constructor"),
            is_before_dot: parent.kind() == "member_expression" && is("object"),
            starts_loop: starts_loop(node),
        }
    }

    /// Whether it takes anything that an argument can be.
    pub fn is_loose(self) -> bool {
        self.above.is_none_or(|above| above == Level::Sequence)
    }

    /// `code` is an expression or a type.
    pub fn needs_parentheses(self, level: Level, code: &str) -> bool {
        let starts_with_word = |word| {
            let rest = code.strip_prefix(word);
            rest.is_some_and(|rest: &str| !rest.starts_with(is_word_character))
        };
        let starts_declaration =
            ["function", "async function", "class"].into_iter().any(starts_with_word);
        let is_misread = match self.opens {
            Opens::Nothing => false,
            Opens::ArrowBody => code.starts_with('{'),
            Opens::DefaultExport { is_all } => {
                starts_declaration && !(is_all && level == Level::Primary && code.ends_with('}'))
            }
            Opens::Statement => code.starts_with('{') || starts_declaration,
        };
        // In `new f().g()`, `new` would take the first arguments for its own.
        let has_call =
            || level != Level::Parenthesized && (code.contains('(') || code.contains("?."));
        let is_integer = || code.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        (self.above.is_some_and(|above| level <= above) && self.except != Some(level))
            || is_misread
            || (self.starts_loop && level <= Level::Relation && code.contains(" in "))
            || (self.is_constructor && has_call())
            || (self.is_before_dot
                && code.starts_with(|c: char| c.is_ascii_digit())
                && is_integer())
    }
}

fn operand(operator: Level, is_left: bool) -> (Option<Level>, Option<Level>) {
    match operator {
        // `a || b ?? c` is a syntax error.
        Level::Coalesce => (Some(Level::And), Some(operator)),
        Level::Power if is_left => (Some(Level::Unary), None),
        Level::Or | Level::And | Level::Power => (Some(operator), Some(operator)),
        _ => (Some(operator), is_left.then_some(operator)),
    }
}

fn opens(node: &Node<'_>) -> Opens {
    let mut inner = node.clone();
    for outer in node.ancestors() {
        match &*outer.kind() {
            "expression_statement" => return Opens::Statement,
            "export_statement" if is_field(&outer, "value", &inner) => {
                return Opens::DefaultExport { is_all: inner.node_id() == node.node_id() };
            }
            "arrow_function" if is_field(&outer, "body", &inner) => return Opens::ArrowBody,
            _ if outer.range().start != node.range().start => break,
            _ => inner = outer,
        }
    }
    Opens::Nothing
}

/// Whether the node is in the first part of a `for`, with no brackets around it there.
fn starts_loop(node: &Node<'_>) -> bool {
    let mut inner = node.clone();
    for outer in node.ancestors() {
        match &*outer.kind() {
            "for_statement" => return is_field(&outer, "initializer", &inner),
            "arguments" | "array" | "object" | "parenthesized_expression" | "statement_block" => {
                break;
            }
            _ => inner = outer,
        }
    }
    false
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}
