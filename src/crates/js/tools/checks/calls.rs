//! Commands that start other scripts or commands.
//!
//! ```text
//! npm run lint -- --quiet     run-s lint 'test:*'     pnpm -r test     nyc --all mocha
//! ```

use super::kind::{Kind, is_among};
use super::shell;
use crate::tools::coverage::command_measured_by_istanbul;

/// Options that take a value, and lead to some other packages.
const SELECTORS: &str = "--cwd --dir --filter --prefix --scope --workspace -C -F -w";
const OWN_COMMANDS: &str = "add audit ci dlx i install pack publish version";
const COUNTERS_COMMANDS: &str = "check-coverage instrument merge report";

pub enum Call {
    /// Names may have `*`.
    Scripts { names: Vec<String>, among: Among, arguments: Vec<String> },
    /// Each is a script's text.
    Commands(Vec<String>),
    /// The words of a command whose coverage is measured.
    Covered(Vec<String>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Among {
    Own,
    Workspaces,
    /// Which ones is not followed.
    SomePackages,
}

impl Call {
    pub fn of(words: &[String]) -> Option<Self> {
        let (program, rest) = words.split_first()?;
        let (own, passed_on) =
            rest.split_at(rest.iter().position(|it| it == "--").unwrap_or(rest.len()));
        let bare = || own.iter().filter(|it| !it.starts_with('-')).cloned();
        let scripts =
            |names, among| Some(Self::Scripts { names, among, arguments: passed_on.into() });
        match program.as_str() {
            "bun" | "npm" | "pnpm" | "yarn" => of_package_manager(program, rest),
            "node" if own.first().is_some_and(|it| it == "--run") => {
                scripts(bare().take(1).collect(), Among::Own)
            }
            "bash" | "sh" if own.first().is_some_and(|it| it == "-c") => {
                Some(Self::Commands(own.get(1..2)?.into()))
            }
            "cross-env-shell" => Some(Self::Commands(vec![rest.join(" ")])),
            "dotenv" | "dotenvx" | "env-cmd" if passed_on.len() > 1 => {
                let command = shlex::try_join(passed_on[1..].iter().map(String::as_str)).ok()?;
                Some(Self::Commands(vec![command]))
            }
            "npm-run-all" | "npm-run-all2" | "run-p" | "run-s" => {
                Some(Self::Commands(bare().map(|it| format!("npm run {it}")).collect()))
            }
            "concurrently" => {
                let spelt_out = |it: String| match it.split_once(':') {
                    Some(("npm" | "pnpm" | "yarn", name)) => format!("npm run {name}"),
                    _ => it,
                };
                Some(Self::Commands(bare().map(spelt_out).collect()))
            }
            "lerna" | "nx" | "turbo" if !own.is_empty() && !is_among(&own[0], OWN_COMMANDS) => {
                let targets = own.iter().filter_map(|it| it.strip_prefix("--target="));
                let names = bare().chain(targets.map(str::to_owned)).collect();
                let is_filtered = own.iter().any(|it| is_selector(it) || it == "affected");
                scripts(names, if is_filtered { Among::SomePackages } else { Among::Workspaces })
            }
            "c8" | "nyc" => {
                let starts = |at: &usize| {
                    is_among(&rest[*at], "node npm npx pnpm ts-node tsx yarn")
                        || Kind::of_command(&shell::from_program(vec![rest[*at].clone()])).is_some()
                };
                // An unknown program is told only where no option can take it for a value.
                let first_plain = rest.iter().position(|it| !it.contains('=')).filter(|at| {
                    !rest[*at].starts_with('-') && !is_among(&rest[*at], COUNTERS_COMMANDS)
                });
                let start = (0..rest.len()).find(starts).or(first_plain)?;
                Some(Self::Covered(shell::from_program(rest[start..].into())))
            }
            "istanbul" => {
                let command = command_measured_by_istanbul(rest)?;
                shell::commands(&command).into_iter().next().map(Self::Covered)
            }
            _ => None,
        }
    }
}

fn is_selector(word: &str) -> bool {
    is_among(word.split('=').next().unwrap_or_default(), SELECTORS)
}

fn of_package_manager(manager: &str, words: &[String]) -> Option<Call> {
    let (mut among, mut name, mut is_script) = (Among::Own, None, manager != "npm");
    let (mut words, mut arguments) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--" if name.is_some() => arguments.extend(words.by_ref().cloned()),
            _ if name.is_some() && manager != "npm" => arguments.push(word.clone()),
            "--recursive" | "--workspaces" | "--ws" | "-r" | "-ws" | "workspaces" => {
                among = if among == Among::Own { Among::Workspaces } else { among };
            }
            _ if is_selector(word) || word == "workspace" => {
                among = Among::SomePackages;
                if !word.contains('=') {
                    words.next();
                }
            }
            "exec" if name.is_none() => {
                let command = shlex::try_join(words.map(String::as_str)).ok()?;
                return Some(Call::Commands(vec![command]));
            }
            "run" | "run-script" if name.is_none() => is_script = true,
            _ if word.starts_with('-') || word == "foreach" => {}
            _ if name.is_some() => arguments.push(word.clone()),
            "t" | "test" => name = Some("test"),
            "start" => name = Some("start"),
            _ if is_script
                && (manager == "npm" || !is_among(word, OWN_COMMANDS) || word == "ci") =>
            {
                name = Some(word);
            }
            _ => return None,
        }
    }
    Some(Call::Scripts { names: vec![name?.to_owned()], among, arguments })
}
