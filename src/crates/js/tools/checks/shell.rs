//! Takes a script apart at the shell's operators.

use std::borrow::Cow;

use super::kind::is_among;

/// Programs that only start the command that follows their own options.
const LAUNCHERS: &str = "bunx cross-env do else env exec npx pnpx then time xvfb-run";

/// The commands between `&&` and `;`.
pub fn steps(script: &str) -> Vec<&str> {
    let is_compound = script.split([' ', ';']).any(|it| matches!(it, "do" | "then" | "esac"));
    match is_compound || script.contains("$?") {
        true => vec![script.trim()],
        false => split(script, &["&&", ";"]),
    }
}

/// The words of each command, from its program on, which has no folder.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    with_variables(script).into_iter().map(|(_, words)| words).collect()
}

/// Each command after the variables that are set for it, as `NAME=value`.
pub fn with_variables(script: &str) -> Vec<(Vec<String>, Vec<String>)> {
    let command = |piece: &str| {
        let piece = piece.trim_start_matches(['(', '{']).trim_end_matches([')', '}']);
        let mut all = shlex::split(piece)
            .unwrap_or_else(|| piece.split_whitespace().map(str::to_owned).collect());
        let words = from_program(all.clone());
        all.truncate(all.len() - words.len());
        all.retain(|it| it.contains('=') && !it.starts_with('-'));
        (!words.is_empty()).then_some((all, words))
    };
    let pieces = split(script, &["&&", "||", ";", "|", " & ", "\n"]);
    pieces.into_iter().filter_map(command).collect()
}

pub fn from_program(words: Vec<String>) -> Vec<String> {
    let is_preamble =
        |word: &String| word.starts_with('-') || word.contains('=') || is_among(word, LAUNCHERS);
    let mut words: Vec<_> = words.into_iter().skip_while(is_preamble).collect();
    if let Some(program) = words.first_mut()
        && program.contains("node_modules/")
    {
        *program = program.rsplit('/').next().unwrap_or_default().to_owned();
    }
    words
}

/// Not within quotes. Operators within brackets count only if pipes do.
fn split<'a>(script: &'a str, operators: &[&str]) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_u32);
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in script.char_indices() {
        match character {
            _ if at < start || std::mem::take(&mut is_escaped) => {}
            '\\' if quote != Some('\'') => is_escaped = true,
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' | '`' => quote = Some(character),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ if depth > 0 && !operators.contains(&"|") => {}
            _ => {
                if let Some(operator) = operators.iter().find(|it| script[at..].starts_with(**it)) {
                    pieces.push(script[start..at].trim());
                    start = at + operator.len();
                }
            }
        }
    }
    pieces.push(script[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

pub fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

/// The arguments that are no options, and follow none that may take them as its value.
pub fn operands(words: &[String]) -> impl Iterator<Item = &str> {
    let may_take_value = |it: &str| it.starts_with('-') && !it.contains('=') && it != "--";
    let pairs =
        words.windows(2).filter(move |it| !it[1].starts_with('-') && !may_take_value(&it[0]));
    pairs.map(|it| it[1].as_str())
}
