//! A file that cannot be read or parsed is not edited, and stays CommonJS.
//!
//! ```js
//! const a = require('./a'
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::Problem;

use super::Rule;
use super::json_data::is_json_data;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const UNREADABLE: Code = Code {
    name: "unreadable",
    level: Level::Review,
    meaning: "The file or folder cannot be opened, is not a regular file, or is over 64 MiB. An \
              unreadable script could require any file of its package, so all of those keep their \
              path and their view for `require`",
    next_step: "Make it readable, then migrate again.",
};

pub const NOT_UTF8: Code = Code {
    name: "not-utf8",
    level: Level::Review,
    meaning: "The position is the first bad byte. The file is still analysed, so what it requires \
              keeps working",
    next_step: "Save it as UTF-8, then migrate again.",
};

pub const TOO_DEEP: Code = Code {
    name: "too-deep",
    level: Level::Review,
    meaning: "The code is nested past [a limit](limits.md), or takes a parser too much work, so it \
              is not parsed",
    next_step: "Split that code up, or convert the file by hand.",
};

pub const SYNTAX_ERROR: Code = Code {
    name: "syntax-error",
    level: Level::Review,
    meaning: "The file does not parse. What it seems to require keeps its path and its view for \
              `require`",
    next_step: "Fix the syntax, then migrate again.",
};

/// They have a section of their own in the manual.
pub const CODES: &[Code] = &[UNREADABLE, NOT_UTF8, TOO_DEEP, SYNTAX_ERROR];

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        if let Some(problem) = &module.problem
            && !is_json_data(module)
        {
            out.add(id, Constraint::KeepText, "it was not parsed");
            out.stay_commonjs(id, describe(problem));
        }
    }
}

fn describe(problem: &Problem) -> Remark {
    match problem {
        Problem::Unreadable(why) => {
            Remark::new(&UNREADABLE, 0, format!("It cannot be read: {why}."))
        }
        Problem::NotUtf8 { offset } => Remark::new(&NOT_UTF8, *offset, "This byte is not UTF-8."),
        Problem::Syntax(error) if error.is_too_deep => {
            Remark::new(&TOO_DEEP, error.offset, format!("It was not parsed: {}.", error.message))
        }
        Problem::Syntax(error) => {
            let reason = format!("It does not parse: {}.", error.message.trim_end_matches('.'));
            Remark::new(&SYNTAX_ERROR, error.offset, reason)
        }
    }
}
