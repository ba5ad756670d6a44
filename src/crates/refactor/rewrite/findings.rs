//! The words for a match that is left, or that needs a look.

use regraft_base::edit::{Code, Finding, Level, Place, Position, RelPath};
use regraft_base::wording::excerpt;

use super::hazards::{Hazard, Kind};
use super::site::Left;

pub const ALL: &[Code] = &[
    WOULD_DROP,
    MISPLACED,
    COMMENTED,
    NEAR_MISS,
    WOULD_SHIFT,
    OPTIONAL_CHAIN,
    REPEATED,
    SHADOWED,
    SPREAD,
    JUMP,
    UNSPELLABLE,
    SECRET,
    UNPARSED,
    NOT_UTF8,
];

const MAX_QUOTED_BYTES: usize = 40;
const EDIT_OR_NARROW: &str = "Edit it by hand, or rewrite it with a pattern of its own.";

const WOULD_DROP: Code = Code {
    name: "rewrite-would-drop",
    level: Level::Left,
    meaning: "The match has code that the pattern passes over and the replacement would lose, such \
              as `async`, an `else` or a second variable",
    next_step: "Rewrite it with a pattern that has this part too.",
};

const MISPLACED: Code = Code {
    name: "rewrite-misplaced",
    level: Level::Left,
    meaning: "The replacement is empty or a statement, and the code around the match needs a value",
    next_step: "Rewrite the code around it, or give an expression as the replacement.",
};

const COMMENTED: Code = Code {
    name: "rewrite-commented",
    level: Level::Left,
    meaning: "It would be a match without its comments: ast-grep passes over one before a token or \
              a capture, but not before a larger node. Only patterns are checked for this, not \
              rules",
    next_step: "Edit it by hand, or use a pattern with a capture after the comment.",
};

const NEAR_MISS: Code = Code {
    name: "rewrite-near-miss",
    level: Level::Left,
    meaning: "It would be a match [but for its spelling](tools.md#searching). It is not counted as \
              a match. Only patterns are checked for this",
    next_step: "If it is meant too, rewrite it with a pattern that is spelt as it is.",
};

const WOULD_SHIFT: Code = Code {
    name: "rewrite-would-shift",
    level: Level::Left,
    meaning: "Deleting it would move later arguments, elements, parameters or enum members to \
              other positions",
    next_step: "Rewrite the whole call or list, or replace it with `undefined`.",
};

const OPTIONAL_CHAIN: Code = Code {
    name: "rewrite-optional-chain",
    level: Level::Left,
    meaning: "A capture has a `?.` that skips more of the match than the capture, and would no \
              longer. **For review, it is rewritten** if the `?.` comes to skip more, or its \
              result is an operand before and after",
    next_step: EDIT_OR_NARROW,
};

const REPEATED: Code = Code {
    name: "rewrite-repeated",
    level: Level::Left,
    meaning: "The replacement repeats a capture that assigns, deletes or yields. **For review, it \
              is rewritten** if the capture only calls or awaits, or if each use is in a branch",
    next_step: EDIT_OR_NARROW,
};

const SHADOWED: Code = Code {
    name: "rewrite-shadowed",
    level: Level::Left,
    meaning: "The replacement declares a name that a capture uses. **For review, it is rewritten** \
              if `this` or `arguments` comes to belong to another function",
    next_step: EDIT_OR_NARROW,
};

const SPREAD: Code = Code {
    name: "rewrite-spread",
    level: Level::Left,
    meaning: "The replacement needs one value where a capture is a spread, or several items. **For \
              review, it is rewritten** if a spread in `$A` moves within a list",
    next_step: EDIT_OR_NARROW,
};

const JUMP: Code = Code {
    name: "rewrite-jump",
    level: Level::Left,
    meaning: "A capture has a `return`, `yield`, `break` or `continue` that would belong to another \
              function or loop, or an `await` that would stand in a function that is not async",
    next_step: EDIT_OR_NARROW,
};

const UNSPELLABLE: Code = Code {
    name: "rewrite-unspellable",
    level: Level::Left,
    meaning: "A capture moves between code, a string and JSX, and cannot be written there with the \
              same meaning, as `${a}` cannot between quotes",
    next_step: EDIT_OR_NARROW,
};

const SECRET: Code = Code {
    name: "rewrite-secret",
    level: Level::Left,
    meaning: "The match has a [masked secret](secrets.md) in it",
    next_step: "Use a pattern for a part without the secret, or edit the text around it.",
};

const UNPARSED: Code = Code {
    name: "rewrite-unparsed",
    level: Level::Left,
    meaning: "The match has code that the grammar cannot read",
    next_step: "Edit it by hand.",
};

const NOT_UTF8: Code = Code {
    name: "not-utf8",
    level: Level::Left,
    meaning: "The match is in a file that is not UTF-8",
    next_step: "Save it as UTF-8, then run again.",
};

fn quoted(code: &str) -> String {
    format!("`{}`", excerpt(code.lines().next().unwrap_or(""), MAX_QUOTED_BYTES))
}

pub fn left(why: Left, file: &RelPath, position: Position) -> Finding {
    let (code, reason) = match why {
        Left::Unmentioned(code) => {
            (WOULD_DROP, format!("The match has {}, which the pattern does not.", quoted(&code)))
        }
        Left::ValueUsed => {
            (MISPLACED, "The code around the match needs a value or a node here.".to_owned())
        }
        Left::Commented => (COMMENTED, "Only a comment keeps this from being a match.".to_owned()),
        Left::NearMiss => (
            NEAR_MISS,
            "This is no match only because of a type, `?.`, `!`, its quotes or a shorthand."
                .to_owned(),
        ),
        Left::WouldShift => (
            WOULD_SHIFT,
            "Deleting this would move the items after it to other positions.".to_owned(),
        ),
        Left::Hazard(it) => return hazard(&it, file, position),
        Left::Unparsed => (UNPARSED, "The grammar cannot read all of the match.".to_owned()),
        Left::Secret => (SECRET, "The match has a masked secret.".to_owned()),
        Left::NotUtf8 => (NOT_UTF8, "The file is not UTF-8.".to_owned()),
    };
    code.at(Place { file: file.clone(), position }, reason)
}

pub fn hazard(hazard: &Hazard, file: &RelPath, position: Position) -> Finding {
    let text = quoted(&hazard.code);
    let (code, reason) = match hazard.kind {
        Kind::OptionalChain => (
            OPTIONAL_CHAIN,
            format!("The `?.` in {text} skips other code in the replacement than in the match."),
        ),
        Kind::Repeated => {
            (REPEATED, format!("The replacement repeats {text}, and any effect that it has."))
        }
        Kind::Shadowed => {
            (SHADOWED, format!("In the replacement, {text} refers to something else."))
        }
        Kind::Spread => {
            (SPREAD, format!("The replacement takes {text} for one value, and it is any number."))
        }
        Kind::Jump => {
            (JUMP, format!("In the replacement, {text} belongs to another function or loop."))
        }
        Kind::Unspellable => {
            (UNSPELLABLE, format!("{text} cannot be written in its place in the replacement."))
        }
        Kind::NotOneItem => {
            (SPREAD, format!("The replacement needs one value where {text} has several, or none."))
        }
    };
    let next_step = "It was rewritten. Check that it still does what it should.";
    let code =
        if hazard.is_certain { code } else { Code { level: Level::Review, next_step, ..code } };
    code.at(Place { file: file.clone(), position }, reason)
}
