//! Stops a parser that keeps going back over the same text, or keeps allocating.
//!
//! Where code can be read in two ways, a parser tries one, and goes back if it was wrong. With such
//! code inside itself, the work doubles at each level:
//!
//! ```text
//! x = a < (b = a < (b = a < (b = 1)))     // a comparison, or the start of `a<(b = 1) => c>()`?
//! ```
//!
//! The budget counts bytes and not time, so a text gets the same answer on any machine.

mod memory;
pub mod oxc;
pub mod swc;
pub mod tree_sitter;

use std::any::Any;
use std::panic::resume_unwind;

pub use self::memory::{Allocated, allocated};
use super::SyntaxError;

/// What any text may have read again, however short it is.
const FREE_BYTES: usize = 1 << 20;
/// How often a stretch of text may be read again beyond that.
const TIMES: usize = 8;

/// For reading text again. Going back runs up a debt, and reading new text pays it off. So the work
/// is linear in the size of a file, and a short stretch gets no more from lying in a large one.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    furthest: usize,
    longest_way_back: usize,
    debt: usize,
}

/// With the offset at which the parser was stopped.
#[derive(Clone, Copy, Debug)]
pub struct Overspent(pub usize);

impl Budget {
    pub const FULL: Self = Self { furthest: 0, longest_way_back: 0, debt: 0 };

    pub fn go_back(&mut self, from: usize, to: usize) -> Result<(), Overspent> {
        let (new_text, way_back) = (from.saturating_sub(self.furthest), from.saturating_sub(to));
        self.furthest += new_text;
        self.longest_way_back = self.longest_way_back.max(way_back);
        self.debt = self.debt.saturating_sub(TIMES * new_text) + way_back;
        let limit = FREE_BYTES + TIMES * self.longest_way_back;
        if self.debt > limit { Err(Overspent(to)) } else { Ok(()) }
    }
}

impl Overspent {
    /// Neither swc nor oxc can be told to stop. Unlike a panic, this prints nothing.
    #[cold]
    fn unwind(self) {
        resume_unwind(Box::new(self))
    }

    /// What `catch_unwind` caught, if it was this.
    pub fn caught(payload: &(dyn Any + Send)) -> Option<Self> {
        payload.downcast_ref().copied()
    }

    pub fn in_text(self, text: &str) -> SyntaxError {
        SyntaxError {
            offset: text.floor_char_boundary(self.0) as u32,
            message: "it takes a parser far more work than its size warrants".into(),
            is_too_deep: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Goal, Language, parse};
    use regraft_base::threads::parser_pool;

    /// How many times a parser that has come to `end` may go back to `start`.
    fn rounds(start: usize, end: usize) -> usize {
        let mut budget = Budget::FULL;
        (0..).take_while(|_| budget.go_back(end, start).is_ok()).count()
    }

    #[test]
    fn a_stretch_has_the_same_budget_wherever_it_lies() {
        assert_eq!(rounds(0, 1024), FREE_BYTES / 1024 + TIMES);
        assert_eq!(rounds(50 << 20, (50 << 20) + 1024), rounds(0, 1024));
        assert_eq!(rounds(0, 50 << 20), TIMES);
    }

    fn nested(open: &str, inside: &str, close: &str, levels: usize) -> String {
        format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
    }

    /// A parser's stack frames are large, and those of a test's thread would not do.
    fn is_refused(text: &str, language: Language) -> bool {
        let error = parser_pool().unwrap().install(|| parse(text, language, Goal::CommonJs).err());
        error.inspect(|error| assert!(error.is_too_deep, "{error:?}")).is_some()
    }

    #[test]
    fn refuses_guesses_inside_guesses_from_some_depth() {
        for (head, open, inside, close) in [
            ("x = ", "a < (b = ", "1", ")"),
            ("x = ", "a < {[", "1", "]: 1}"),
            ("type T = X extends ", "(infer U extends ", "Y", " ? a : b)"),
        ] {
            let tail = if head.starts_with("type") { " ? 1 : 2" } else { "" };
            let text = |levels| format!("{head}{}{tail}", nested(open, inside, close, levels));
            assert!(!is_refused(&text(8), Language::TypeScript), "{open}");
            assert!(is_refused(&text(40), Language::TypeScript), "{open}");
        }
    }

    #[test]
    fn a_long_token_counts_with_its_length() {
        let padded = nested("a < (b = ", &format!("/*{}*/ 1", " ".repeat(100_000)), ")", 8);
        assert!(is_refused(&padded, Language::TypeScript));
    }

    #[test]
    fn refuses_work_that_reads_no_text() {
        let repeated_labels = nested("a: ", "1", "", 4000);
        assert!(is_refused(&repeated_labels, Language::JavaScript));
        let copied_trees = nested("a ? b => (", "1", ") : c => d", 1000);
        assert!(is_refused(&copied_trees, Language::TypeScript));
    }

    #[test]
    fn stops_tree_sitter_in_a_long_recovery_and_in_a_long_look_ahead() {
        let language = regraft_grammars::typescript::LANGUAGE.into();
        for piece in ["a = ; ", "/* "] {
            let text = |times| format!("x = [{}1];", piece.repeat(times));
            assert!(tree_sitter::parse(&text(10), &language).is_ok(), "{piece}");
            assert!(tree_sitter::parse(&text(10_000), &language).is_err(), "{piece}");
        }
    }

    #[test]
    fn tree_sitter_reads_characters_that_lie_across_pieces() {
        let text = format!("let {} = 1;", "aaé語𠀀".repeat(300));
        let tree =
            tree_sitter::parse(&text, &regraft_grammars::javascript::LANGUAGE.into()).unwrap();
        assert!(!tree.root_node().has_error());
    }

    #[test]
    fn each_part_of_a_long_text_may_be_read_several_times() {
        let mut budget = Budget::FULL;
        for start in (0..4 * FREE_BYTES).step_by(1000) {
            assert!((0..TIMES).all(|_| budget.go_back(start + 1000, start).is_ok()));
        }
    }
}
