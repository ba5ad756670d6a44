//! The migration's part of the registry of findings.

use regraft_base::edit::{Code, Level};

use super::construct::NOT_ACCEPTED;
use super::emit::{awaited, requires, sloppy};
use super::findings::UNVERIFIED;
use super::follow_up::{TOOLING, consumers, versions};
use super::plan::{REQUIRED, duals, layout, links, loads};
use super::rules::{self, unparsed};
use super::tidy::IMPORT_ORDER;
use super::tools::TOOLS;
use crate::findings::Section;

pub fn sections() -> [Section; 4] {
    let (of_rules, for_review): (Vec<Code>, Vec<_>) =
        rules::all().flat_map(|rule| rule.codes).partition(|code| code.level == Level::Left);
    let of_tools = TOOLS.iter().flat_map(|tool| tool.codes).copied();
    let of_edits = [
        awaited::AWAITED_IMPORT,
        requires::HOISTED_REQUIRE,
        sloppy::IMPLICIT_GLOBAL,
        consumers::REQUIRE_CONSUMERS,
        consumers::PUBLIC_FILES,
        versions::PINNED_NODE,
        TOOLING,
    ];
    [
        Section {
            title: "Files that were not read",
            about: "These are counted as skipped. Their bytes are not changed, and they stay CommonJS.",
            codes: unparsed::CODES.to_vec(),
        },
        Section {
            title: "Files that stay CommonJS",
            about: "A file with several reasons to stay is reported once.",
            codes: of_rules
                .into_iter()
                .chain([NOT_ACCEPTED, IMPORT_ORDER, REQUIRED, layout::PATH_IN_USE, UNVERIFIED])
                .collect(),
        },
        Section {
            title: "Calls that stay `require`",
            about: "The file becomes an ES module, and gets its `require` from `createRequire`.",
            codes: vec![
                links::COMPUTED_REQUIRE,
                loads::LAZY_REQUIRE,
                loads::LOAD_ORDER,
                links::NEEDS_REQUIRE,
                duals::DUAL_PACKAGE,
                links::NOT_INSTALLED,
                links::UNRESOLVED,
            ],
        },
        Section {
            title: "Judgement calls and things to look at",
            about: "These are about what the migration did, and about files that it does not edit.",
            codes: of_edits.into_iter().chain(of_tools).chain(for_review).collect(),
        },
    ]
}
