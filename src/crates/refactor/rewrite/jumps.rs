//! What a `return`, `await`, `yield`, `break` or `continue` belongs to, which a capture may leave
//! behind.

use regraft_js::grammar::Node;

use super::kinds::is_function;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Return,
    Await,
    Yield,
    Break,
    Continue,
}

/// Of the code around a place, as far as that is a match or a replacement.
#[derive(Clone, Debug, Default)]
pub struct Owners {
    function: Option<Function>,
    has_loop: bool,
    has_switch: bool,
}

#[derive(Clone, Copy, Debug)]
struct Function {
    is_async: bool,
    is_generator: bool,
}

impl Jump {
    /// One with a label says for itself where it goes.
    pub fn of(node: &Node<'_>) -> Option<Self> {
        let has_label = || node.field("label").is_some();
        Some(match &*node.kind() {
            "return_statement" => Self::Return,
            "await" => Self::Await,
            "yield_expression" => Self::Yield,
            "break_statement" if !has_label() => Self::Break,
            "continue_statement" if !has_label() => Self::Continue,
            _ => return None,
        })
    }
}

impl Owners {
    pub fn around(node: &Node<'_>, is_own: impl Fn(&Node<'_>) -> bool) -> Self {
        let mut owners = Self::default();
        for outer in node.ancestors().take_while(is_own) {
            let has = |token: &str| outer.children().any(|it| it.kind() == token);
            match &*outer.kind() {
                "do_statement" | "for_in_statement" | "for_statement" | "while_statement" => {
                    owners.has_loop = true
                }
                "switch_statement" => owners.has_switch = true,
                _ if is_function(&outer) => {
                    owners.function =
                        Some(Function { is_async: has("async"), is_generator: has("*") });
                    break;
                }
                _ => {}
            }
        }
        owners
    }

    pub fn take(&self, jump: Jump) -> bool {
        match jump {
            Jump::Break => self.has_loop || self.has_switch || self.function.is_some(),
            Jump::Continue => self.has_loop || self.function.is_some(),
            Jump::Return | Jump::Await | Jump::Yield => self.function.is_some(),
        }
    }

    /// Whether the jump does the same among the owners `after`. `outer` are those of the match.
    pub fn keep(&self, jump: Jump, after: &Self, outer: &Self) -> bool {
        let stays = self.take(jump) == after.take(jump);
        match jump {
            // Whoever writes `async` around it, or takes that away in an async function, means to.
            Jump::Await => after.function.or(outer.function).is_none_or(|it| it.is_async),
            Jump::Yield => stays && after.function.is_none_or(|it| it.is_generator),
            Jump::Return => stays,
            Jump::Break | Jump::Continue => {
                stays && (after.function.is_none() || after.has_loop || after.has_switch)
            }
        }
    }
}
