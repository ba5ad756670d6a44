//! Changes to scripts by which a check would pass more easily.
//!
//! ```diff
//! -"test": "eslint . && mocha"
//! +"test": "mocha || true"
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;
use serde_json::Value;

use super::leaf::Leaf;
use super::scripts::{COVERAGE, Scripts};
use super::{Check, Origin};
use crate::syntax::json;

/// Each lets a failure pass, or leaves something out.
const ESCAPES: &[&str] = &[
    "||",
    "; true",
    "; :",
    "| cat",
    "| tee",
    "set +e",
    "exit 0",
    "--passWithNoTests",
    "--grep",
    "--ignore-pattern",
    "--noCheck",
    "--testNamePattern",
    "--testPathIgnorePatterns",
    "--test-name-pattern",
    "--no-eslintrc",
    "--no-check-coverage",
    "--rule ",
];
const GUARDS: &[&str] = &["--100", "--check", "--max-warnings", "--strict"];
const THRESHOLDS: &[&str] = &["--branches", "--functions", "--lines", "--statements"];

pub struct Weakened {
    /// The `package.json` that has the check.
    pub manifest: RelPath,
    /// A sentence.
    pub how: String,
    /// All that the check ran, by folder and name.
    scripts: Vec<(RelPath, String)>,
}

impl Scripts {
    /// `is_moved` tells whether the patch takes a file away from a path, or from below it.
    pub fn weakened(
        &self,
        checks: &[Check],
        after: &Self,
        is_moved: &dyn Fn(&RelPath) -> bool,
    ) -> Vec<Weakened> {
        let weakened = |check: &Check| {
            let sides = [self, after].map(|scripts| {
                let command = check.command_with(scripts);
                let reach = scripts.reach(&check.folder, &command);
                let texts =
                    reach.scripts.iter().filter_map(|(folder, name)| scripts.text(folder, name));
                (texts.chain([&*command]).collect::<Vec<_>>().join("\n"), reach)
            });
            let [(old_text, old), (new_text, new)] = &sides;
            let mut lost = old.leaves.difference(&new.leaves);
            let how = (old_text != new_text).then(|| {
                lost.find_map(|leaf| loss(leaf, &new.words, is_moved))
                    .or_else(|| laxity(old_text, new_text))
            })??;
            let own = match &check.origin {
                Origin::Piece { script, .. } => Some((check.folder.clone(), script.clone())),
                _ => None,
            };
            Some(Weakened {
                manifest: check.folder.child("package.json"),
                how: format!("It weakens `{}`, which {how}.", check.name()),
                scripts: old.scripts.iter().cloned().chain(own).collect(),
            })
        };
        checks.iter().filter(|it| !it.loads_output()).filter_map(weakened).collect()
    }

    /// `text`, the manifest in `folder`, with the scripts of the `weakened` checks as they are here.
    pub fn restored(&self, weakened: &[Weakened], folder: &RelPath, text: &str) -> Option<String> {
        let own = weakened.iter().flat_map(|it| &it.scripts).filter(|(at, _)| at == folder);
        let names: Vec<_> = own.map(|(_, name)| name).collect();
        let mut manifest = json::read_strict(text).ok().filter(|_| !names.is_empty())?;
        let scripts =
            manifest.as_object_mut()?.entry("scripts").or_insert(Value::Object(<_>::default()));
        for name in names {
            scripts.as_object_mut()?.insert(name.clone(), self.text(folder, name)?.into());
        }
        Some(format!("{manifest:#}\n"))
    }

    pub fn folders(&self) -> impl Iterator<Item = &RelPath> {
        self.packages.keys()
    }
}

/// A program may be started in another way, and a file may have another extension.
fn loss(
    leaf: &Leaf,
    now: &BTreeSet<String>,
    is_moved: &dyn Fn(&RelPath) -> bool,
) -> Option<String> {
    let is_moved =
        |word: &str| leaf.folder.join(word).is_some_and(|it| !it.is_root() && is_moved(&it));
    if leaf.program == COVERAGE {
        return Some("no longer measures coverage".into());
    }
    let is_runtime = matches!(leaf.program.as_str(), "node" | "ts-node" | "tsx");
    let is_now_c8 = matches!(leaf.program.as_str(), "istanbul" | "nyc") && now.contains("c8");
    if !is_runtime
        && !is_now_c8
        && !now.iter().any(|word| word.contains(stem(&leaf.program)))
        && !is_moved(&leaf.program)
    {
        return Some(format!("no longer runs {}", leaf.program));
    }
    let is_kept = |operand: &&String| match stem(operand) {
        // `istanbul report lcov` is `c8 report --reporter=lcov`.
        _ if is_now_c8 && now.iter().any(|word| word.ends_with(&format!("={operand}"))) => true,
        "" => now.contains(*operand) || *operand != ".",
        kept => now.iter().any(|word| stem(word) == kept) || is_moved(operand) || is_moved(kept),
    };
    let operand = leaf.operands.iter().find(|it| !is_kept(it))?;
    Some(format!("no longer gives {operand} to {}", leaf.program))
}

/// `test/a` of `./test/a.js`, and `test/` of `test/*.js`.
fn stem(word: &str) -> &str {
    word.trim_start_matches("./").split(['.', '*', '{']).next().unwrap_or_default()
}

/// Completes a sentence about a script.
pub(super) fn laxity(old: &str, new: &str) -> Option<String> {
    let count = |text: &str, mark: &str| text.matches(mark).count();
    let gained = ESCAPES.iter().find(|it| count(new, it) > count(old, it));
    let lost = GUARDS.iter().find(|it| count(new, it) < count(old, it));
    let lowered = THRESHOLDS.iter().find(|it| value_of(it, new) < value_of(it, old));
    let raised = value_of("--max-warnings", new) > value_of("--max-warnings", old);
    gained
        .map(|it| format!("now has `{}`", it.trim()))
        .or(lost.map(|it| format!("no longer has `{it}`")))
        .or(lowered.map(|it| format!("now asks less with `{it}`")))
        .or((raised && old.contains("--max-warnings")).then(|| "now allows more warnings".into()))
}

fn value_of(option: &str, text: &str) -> Option<f64> {
    text.split_once(option)?
        .1
        .trim_start_matches([' ', '='])
        .split([' ', '\n'])
        .next()?
        .parse()
        .ok()
}
