//! The commands of a script, each with its program and its arguments.
//!
//! ```text
//! rimraf dist && cross-env CI=1 npx webpack --mode=production
//! rimraf [dist], webpack [--mode=production]
//! ```

use std::ops::Range;
use std::sync::Arc;

use crate::project::package_name;

/// Programs that run the rest of their command.
const LAUNCHERS: &[&str] = &["cross-env", "dotenv", "env", "exec", "npx", "pnpm", "time", "yarn"];
/// Programs each of whose arguments is a script.
const SHELLS: &[&str] = &["bash", "concurrently", "cross-env-shell", "npm-run-all", "sh"];

#[derive(Clone, Debug)]
pub struct Command {
    /// All of the script that it is in.
    pub script: Arc<str>,
    /// Its part of the script, with the commands that it is piped from and to.
    pub pipeline: Range<usize>,
    /// Where a flag can be added.
    pub end: usize,
    /// It is the argument of another command, whose place the ranges give.
    pub is_quoted: bool,
    pub program: String,
    pub arguments: Vec<String>,
    /// The file that its pipeline ends in.
    pub(super) redirect: Option<String>,
}

impl Command {
    pub fn all_in(script: &str) -> Vec<Self> {
        let shared: Arc<str> = script.into();
        let mut commands = Vec::new();
        for pipeline in split(script, 0..script.len(), &["&&", "||", ";", " & "]) {
            let mut parts = split(script, pipeline.clone(), &[">>", ">"]).into_iter();
            let programs = split(script, parts.next().unwrap_or_default(), &["|"]);
            let redirect = parts.next().and_then(|file| shlex::split(&script[file])?.pop());
            for part in programs {
                let Some((program, arguments)) = launched(&script[part.clone()]) else { continue };
                let command = Self {
                    script: shared.clone(),
                    pipeline: pipeline.clone(),
                    end: part.end,
                    is_quoted: false,
                    program,
                    arguments,
                    redirect: redirect.clone(),
                };
                commands.extend(command.quoted_commands());
                commands.push(command);
            }
        }
        commands
    }

    fn quoted_commands(&self) -> Vec<Self> {
        let scripts = self.arguments.iter().filter(|_| SHELLS.contains(&&*self.program));
        let in_place = |Self { program, arguments, redirect, .. }| Self {
            is_quoted: true,
            program,
            arguments,
            redirect,
            ..self.clone()
        };
        scripts
            .filter(|it| it.contains(' '))
            .flat_map(|it| Self::all_in(it))
            .map(in_place)
            .collect()
    }

    /// It builds again on each change, and does not end.
    pub fn watches(&self) -> bool {
        self.has(&["-w", "--watch", "watch"])
    }

    /// Whether it is the same command, but for files that are renamed to `.cjs` or `.mjs`.
    pub fn is_like(&self, other: &Self) -> bool {
        let plain = |word: &String| word.replace(".cjs", "").replace(".mjs", "").replace(".js", "");
        self.program == other.program
            && self.arguments.iter().map(plain).eq(other.arguments.iter().map(plain))
    }

    /// It runs only some of the builds that its file describes.
    pub fn picks_tasks(&self) -> bool {
        self.program == "gulp" || self.has(&["--config-name"])
    }

    /// It serves what it builds from memory.
    pub(super) fn serves(&self) -> bool {
        self.program == "webpack-dev-server" || self.has(&["serve", "server"])
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.arguments.iter().any(|it| flags.contains(&it.split('=').next().unwrap_or(it)))
    }

    /// The values of `--flag value` and `--flag=value`.
    pub fn values<'a>(&'a self, flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().enumerate().filter_map(|(at, word)| match word.split_once('=') {
            Some((flag, value)) => flags.contains(&flag).then_some(value),
            None if flags.contains(&&**word) => {
                self.arguments.get(at + 1).map(String::as_str).filter(|it| !it.starts_with('-'))
            }
            None => None,
        })
    }

    pub fn value<'a>(&'a self, flags: &'a [&str]) -> Option<&'a str> {
        self.values(flags).last()
    }

    /// The arguments that are no flags, and do not follow one of `valued`.
    pub fn operands<'a>(&'a self, valued: &'a [&str]) -> impl Iterator<Item = &'a str> {
        let words = self.arguments.iter().map(String::as_str);
        let previous = [""].into_iter().chain(words.clone());
        let pairs = words.zip(previous);
        pairs.filter(|(it, before)| !it.starts_with('-') && !valued.contains(before)).map(|it| it.0)
    }
}

/// The trimmed parts of `within`, between the separators that are not in quotes.
fn split(text: &str, within: Range<usize>, separators: &[&str]) -> Vec<Range<usize>> {
    let trimmed = |start: usize, end: usize| {
        let start = end - text[start..end].trim_start().len();
        start..start + text[start..end].trim_end().len()
    };
    let (mut parts, mut start, mut quote) = (Vec::new(), within.start, None);
    for (at, character) in text[within.clone()].char_indices() {
        let at = within.start + at;
        if matches!(character, '"' | '\'') && !text[..at].ends_with('\\') {
            quote = quote.map_or(Some(character), |open| (open != character).then_some(open));
        } else if quote.is_none()
            && at >= start
            && let Some(found) = separators.iter().find(|it| text[at..within.end].starts_with(**it))
        {
            parts.push(trimmed(start, at));
            start = at + found.len();
        }
    }
    parts.push(trimmed(start, within.end));
    parts
}

/// The program that a command comes down to, and its arguments.
fn launched(command: &str) -> Option<(String, Vec<String>)> {
    let mut words = shlex::split(command.trim_matches(['(', ')']))?;
    let name = |word: &str| {
        let file = word.rsplit('/').next().unwrap_or(word);
        file.split(['.', '@']).next().unwrap_or(file).to_owned()
    };
    let is_program = |word: &String| {
        !word.starts_with('-') && !word.contains('=') && !LAUNCHERS.contains(&&*name(word))
    };
    let mut at = words.iter().position(is_program)?;
    if words[at] == "node"
        && let Some(script) = words[at..].iter().position(|it| it.contains("node_modules/"))
    {
        at += script;
    }
    let arguments = words.split_off(at + 1);
    // `node_modules/webpack/bin/cli.js` goes by its package.
    let installed = words[at].rsplit_once("node_modules/").map(|(_, path)| package_name(path));
    let program = installed.filter(|it| *it != ".bin" && *it != "@babel/cli").unwrap_or(&words[at]);
    Some((name(program), arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(script: &str) -> Vec<String> {
        Command::all_in(script).into_iter().map(|command| command.program).collect()
    }

    #[test]
    fn finds_the_program_behind_launchers_and_quotes() {
        assert_eq!(programs("cross-env A=1 npx -y @vercel/ncc@0.38 build a.js"), ["ncc"]);
        assert_eq!(
            programs("node --inspect node_modules/.bin/webpack; a || b"),
            ["webpack", "a", "b"]
        );
        assert_eq!(programs("concurrently \"babel -w && a\""), ["babel", "a", "concurrently"]);
        assert_eq!(programs("npm run build:webpack"), ["npm"]);
    }

    #[test]
    fn a_pipeline_has_one_output() {
        let script = "a && browserify x.js | terser > dist/x.js && b";
        let bundle = &Command::all_in(script)[1];
        assert_eq!(&script[bundle.pipeline.clone()], "browserify x.js | terser > dist/x.js");
        assert!(script[..bundle.end].ends_with("browserify x.js"));
        assert_eq!(bundle.redirect.as_deref(), Some("dist/x.js"));
    }
}
