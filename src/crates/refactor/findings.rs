//! The registry of findings. Each code is declared beside what reports it, and listed here.

use regraft_base::edit::{Code, Unseen};
use regraft_base::workspace::PROTECTED;
use regraft_js::symbols;

use crate::{esm, rewrite, verified};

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
            title: "Rewrites and edits",
            about: "A match with a `rewrite-` code is left as it is, unless its row says otherwise.",
            codes: [rewrite::CODES, &[verified::UNLINKED, PROTECTED]].concat(),
        },
    ];
    esm::sections().into_iter().chain(others).collect()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;
    use std::{env, fs};

    use super::*;

    const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/findings.md");
    const HEAD: &str = "\
<!-- Generated from the codes in the source by `INSTA_UPDATE=always cargo test --lib findings`. -->
# Findings

A finding has a level, a stable code, a file and position, a reason and a next step. The patch works
with all of them left as they are, except for what is in bold below. `--json` lists them all.
The first four sections are for the migration.
";

    #[test]
    fn the_manual_has_every_code() {
        let mut page = HEAD.to_owned();
        for Section { title, about, codes } in sections() {
            write!(page, "\n## {title}\n\n{about}\n\n| Code | Meaning |\n| --- | --- |\n").unwrap();
            for Code { name, meaning, .. } in codes {
                writeln!(page, "| `{name}` | {meaning} |").unwrap();
            }
        }
        if env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
            fs::write(MANUAL, &page).unwrap();
        }
        assert!(
            fs::read_to_string(MANUAL).unwrap() == page,
            "docs/findings.md is out of date: run `INSTA_UPDATE=always cargo test --lib findings`"
        );
    }

    #[test]
    fn no_two_codes_of_the_migration_share_a_name() {
        let mut names: Vec<_> =
            esm::sections().into_iter().flat_map(|it| it.codes).map(|it| it.name).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
