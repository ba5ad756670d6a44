//! The registry of findings. Each code is declared beside what reports it, and listed here.

use regraft_base::edit::{Code, Unseen};
use regraft_base::workspace::PROTECTED;
use regraft_js::{symbols, types};

use crate::{esm, import_style, rewrite, unused, verified};

/// A heading of `docs/findings.md`, with its table.
pub struct Section {
    pub title: &'static str,
    pub about: &'static str,
    pub codes: Vec<Code>,
}

pub fn sections() -> Vec<Section> {
    let others = [
        Section {
            title: "What an answer could not see",
            about: "These are reported only where they could matter, such as in a file that has the name searched for.",
            codes: Unseen::ALL.map(Unseen::code).to_vec(),
        },
        Section {
            title: "References, rename and move",
            about: "These come beside the codes above for what an answer could not see.",
            codes: symbols::findings::ALL.to_vec(),
        },
        Section {
            title: "Imports and unused code",
            about: "What these leave goes on working as it is.",
            codes: vec![import_style::IMPORT_KEPT, unused::UNUSED_KEPT],
        },
        Section {
            title: "Rewrites and edits",
            about: "A match with a `rewrite-` code is left as it is, unless its row says otherwise.",
            codes: [rewrite::CODES, &[verified::UNLINKED, types::TYPE_ERROR, PROTECTED]].concat(),
        },
    ];
    esm::sections().into_iter().chain(others).collect()
}
