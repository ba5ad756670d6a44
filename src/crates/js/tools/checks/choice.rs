//! Picks few commands that together run all that checks something.

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;

use super::calls::{Among, Call};
use super::kind::{Kind, is_among, is_sideline};
use super::leaf::Leaf;
use super::scripts::Scripts;
use super::{Check, Origin, Read, harm, shell};

/// People know their checks by these.
const USUAL_NAMES: &str = "build lint test typecheck";
const MAX_DEPTH: usize = 8;

struct Candidate {
    check: Check,
    leaves: BTreeSet<Leaf>,
    /// Of two that run the same, the lower is taken.
    rank: u8,
}

type PassedOver = Vec<(String, &'static str)>;

pub fn choose(
    scripts: &Scripts,
    in_ci: &[(RelPath, String)],
    read: Read<'_>,
) -> (Vec<Check>, PassedOver) {
    let (mut candidates, mut passed_over) = (Vec::new(), Vec::new());
    for folder in scripts.packages.keys() {
        for name in
            scripts.names(folder).filter(|it| Kind::of_name(it).is_some() && !is_sideline(it))
        {
            let Some(check) = scripts.check(folder, name, 0) else { continue };
            passed_over.extend(scripts.harm(&check, read).map(|why| (check.name(), why)));
            if harm::of_name(name).is_some() {
                continue;
            }
            let rank = if is_among(name, USUAL_NAMES) { 0 } else { 2 };
            scripts.offer(check, rank, read, &mut candidates);
        }
    }
    for (folder, command) in in_ci {
        if let Some(check) = scripts.check_in_ci(folder, command, read) {
            scripts.offer(check, 1, read, &mut candidates);
        }
    }
    let (mut checks, depths) = (fewest(candidates), scripts.depths());
    checks.sort_by_key(|check| (check.kind, depths.get(&check.folder)));
    (checks, passed_over)
}

fn kind_of_file(name: &str) -> Option<Kind> {
    Kind::of_name(name).filter(|_| !is_sideline(name) && harm::of_file(name).is_none())
}

fn fewest(mut candidates: Vec<Candidate>) -> Vec<Check> {
    // A script at the top that runs those of all workspaces knows their order.
    candidates.sort_by_key(|it| (!it.check.folder.is_root(), it.rank));
    let mut seen = BTreeSet::new();
    candidates
        .retain(|it| it.leaves.iter().filter(|leaf| seen.insert((*leaf).clone())).count() > 0);
    let is_within_another = |one: &Candidate| {
        let has_it = |it: &Candidate| {
            it.leaves.len() > one.leaves.len() && it.leaves.is_superset(&one.leaves)
        };
        one.check.kind != Kind::Build && candidates.iter().any(has_it)
    };
    let chosen = candidates.iter().filter(|it| !is_within_another(it));
    chosen.map(|it| it.check.clone()).collect()
}

impl Scripts {
    /// Of one that does harm, the parts that do none.
    fn offer(&self, check: Check, rank: u8, read: Read<'_>, candidates: &mut Vec<Candidate>) {
        if self.harm(&check, read).is_none() {
            let leaves = self.reach(&check.folder, &check.command).leaves;
            return candidates.push(Candidate { check, leaves, rank });
        }
        check.parts.into_iter().for_each(|part| self.offer(part, rank.max(1), read, candidates));
    }

    /// That of the shell scripts which it starts too.
    fn harm(&self, check: &Check, read: Read<'_>) -> Option<&'static str> {
        let reach = self.reach(&check.folder, &check.command);
        let in_file = |leaf: &Leaf| {
            let file = match leaf.program.as_str() {
                "bash" | "sh" => leaf.operands.first()?,
                program => Some(program).filter(|it| it.contains('/'))?,
            };
            let path = leaf.folder.join(file)?;
            let text = read(&path)?;
            let is_shell = match text.strip_prefix("#!").and_then(|it| it.lines().next()) {
                Some(interpreter) => interpreter.contains("sh"),
                None => matches!(path.extension(), "" | "bash" | "sh"),
            };
            is_shell.then(|| self.reach(&leaf.folder, &text).harm)?
        };
        reach.harm.or_else(|| reach.leaves.iter().find_map(in_file))
    }

    fn check(&self, folder: &RelPath, name: &str, depth: usize) -> Option<Check> {
        self.text(folder, name).filter(|_| !name.starts_with('-'))?;
        let command = self.command(folder, name);
        let by_programs = || self.reach(folder, &command).kinds.last().copied();
        let kind = Kind::of_name(name).or_else(by_programs)?;
        let parts = self.parts(folder, name, kind, depth).unwrap_or_default();
        Some(Check { parts, ..Check::plain(folder, command, kind) })
    }

    /// `None` if they cannot run apart.
    fn parts(&self, folder: &RelPath, name: &str, kind: Kind, depth: usize) -> Option<Vec<Check>> {
        let mut parts = Vec::new();
        for script in [format!("pre{name}"), name.to_owned(), format!("post{name}")] {
            let steps = self.text(folder, &script).map(shell::steps).unwrap_or_default();
            for (index, step) in steps.iter().enumerate() {
                if step.starts_with("cd ") || step.starts_with("export ") || step.contains("$npm_")
                {
                    return None;
                }
                let reach = self.reach(folder, step);
                let called = self.called_by(folder, step).filter(|_| depth < MAX_DEPTH);
                let checks: Option<Vec<_>> = called.and_then(|names| {
                    names.iter().map(|it| self.check(folder, it, depth + 1)).collect()
                });
                // The steps after a chore may need what it has made.
                let chore = reach.leaves.is_empty().then_some(Kind::Build);
                let kind = reach.kinds.last().copied().or(chore).unwrap_or(kind);
                let origin = Origin::Piece { script: script.clone(), index, of: steps.len() };
                let own =
                    || vec![Check { origin, ..Check::plain(folder, (*step).to_owned(), kind) }];
                parts.extend(checks.unwrap_or_else(own));
            }
        }
        match parts.as_slice() {
            [only] => Some(only.parts.clone()),
            _ => Some(parts),
        }
    }

    /// The scripts of its own package that `command` runs, if it does no more than that.
    fn called_by(&self, folder: &RelPath, command: &str) -> Option<Vec<String>> {
        let [words] = &shell::commands(command)[..] else { return None };
        if command.split(' ').next() != Some(&words[0]) {
            return None;
        }
        match Call::of(words)? {
            Call::Scripts { names, among: Among::Own, arguments } if arguments.is_empty() => {
                names.iter().all(|name| self.text(folder, name).is_some()).then_some(names)
            }
            Call::Commands(texts) => {
                let called = texts.iter().map(|text| self.called_by(folder, text));
                Some(called.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    fn check_in_ci(&self, folder: &RelPath, command: &str, read: Read<'_>) -> Option<Check> {
        if !folder.is_root() && !self.packages.contains_key(folder) {
            return None;
        }
        if let Some([name]) = self.called_by(folder, command).as_deref() {
            return self.check(folder, name, 0).filter(|_| harm::of_name(name).is_none());
        }
        let (reach, commands) = (self.reach(folder, command), shell::commands(command));
        let words = commands.first()?;
        let is_own_file = |word: &String| folder.join(word).is_some_and(|it| read(&it).is_some());
        let kind = match (words[0].as_str(), words.get(1)) {
            (manager @ ("bun" | "pnpm" | "yarn"), _)
                if self.packages.get(folder).is_none_or(|it| it.manager != manager) =>
            {
                return None;
            }
            _ if !reach.kinds.is_empty() => reach.kinds.last().copied(),
            ("make", Some(target)) => kind_of_file(target),
            ("bash" | "node" | "sh", Some(file)) if is_own_file(file) => kind_of_file(file),
            (file, _) if is_own_file(&words[0]) => kind_of_file(file),
            _ => reach.scripts.iter().find_map(|(_, name)| Kind::of_name(name)),
        };
        Some(Check::plain(folder, command.to_owned(), kind?))
    }
}
