//! The words for a match that is left, or that needs a look.

use regraft_base::edit::{Finding, Level, Position, RelPath};
use regraft_base::wording::excerpt;

use super::hazards::{Hazard, Kind};
use super::site::Left;

const MAX_QUOTED_BYTES: usize = 40;

fn quoted(code: &str) -> String {
    format!("`{}`", excerpt(code.lines().next().unwrap_or(""), MAX_QUOTED_BYTES))
}

pub fn left(why: Left, file: &RelPath, position: Position) -> Finding {
    let (code, reason, next_step) = match why {
        Left::Unmentioned(code) => (
            "rewrite-would-drop",
            format!("The match has {}, which the pattern does not.", quoted(&code)),
            "Rewrite it with a pattern that has this part too.",
        ),
        Left::ValueUsed => (
            "rewrite-misplaced",
            "The code around the match needs a value or a node here.".to_owned(),
            "Rewrite the code around it, or give an expression as the replacement.",
        ),
        Left::Commented => (
            "rewrite-commented",
            "Only a comment keeps this from being a match.".to_owned(),
            "Edit it by hand, or use a pattern with a capture after the comment.",
        ),
        Left::NearMiss => (
            "rewrite-near-miss",
            "This is no match only because of a type, `?.`, `!`, its quotes or a shorthand."
                .to_owned(),
            "If it is meant too, rewrite it with a pattern that is spelt as it is.",
        ),
        Left::WouldShift => (
            "rewrite-would-shift",
            "Deleting this would move the items after it to other positions.".to_owned(),
            "Rewrite the whole call or list, or replace it with `undefined`.",
        ),
        Left::Hazard(it) => return hazard(&it, file, position),
        Left::Unparsed => (
            "rewrite-unparsed",
            "The grammar cannot read all of the match.".to_owned(),
            "Edit it by hand.",
        ),
        Left::Secret => (
            "rewrite-secret",
            "The match has a masked secret.".to_owned(),
            "Use a pattern for a part without the secret, or edit the text around it.",
        ),
        Left::NotUtf8 => {
            ("not-utf8", "The file is not UTF-8.".to_owned(), "Save it as UTF-8, then run again.")
        }
    };
    Finding { level: Level::Left, file: file.clone(), position, code, reason, next_step }
}

pub fn hazard(hazard: &Hazard, file: &RelPath, position: Position) -> Finding {
    let text = quoted(&hazard.code);
    let (code, reason) = match hazard.kind {
        Kind::OptionalChain => (
            "rewrite-optional-chain",
            format!("The `?.` in {text} skips other code in the replacement than in the match."),
        ),
        Kind::Repeated => (
            "rewrite-repeated",
            format!("The replacement repeats {text}, and any effect that it has."),
        ),
        Kind::Shadowed => {
            ("rewrite-shadowed", format!("In the replacement, {text} refers to something else."))
        }
        Kind::Spread => (
            "rewrite-spread",
            format!("The replacement takes {text} for one value, and it is any number."),
        ),
        Kind::NotOneItem => (
            "rewrite-spread",
            format!("The replacement needs one value where {text} has several, or none."),
        ),
    };
    let (level, next_step) = match hazard.is_certain {
        true => (Level::Left, "Edit it by hand, or rewrite it with a pattern of its own."),
        false => (Level::Review, "It was rewritten. Check that it still does what it should."),
    };
    Finding { level, file: file.clone(), position, code, reason, next_step }
}
