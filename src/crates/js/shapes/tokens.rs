//! Cuts lines into words and signs.

const OPERATORS: &str = "!%&*+-<=>?^|~";

/// Each is a word, a run of blanks, an operator, or one other character.
pub fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            _ if is_in_word(first) => text.find(|it| !is_in_word(it)),
            ' ' | '\t' => text.find(|it| !matches!(it, ' ' | '\t')),
            _ if OPERATORS.contains(first) => text.find(|it| !OPERATORS.contains(it)),
            _ => Some(first.len_utf8()),
        };
        let (piece, rest) = text.split_at(length.unwrap_or(text.len()));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// Of a statement: without blanks, trailing commas and its `;`, and with a plain string as one.
pub fn tokens<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    for line in lines {
        let mut rest = *line;
        while let Some(start) = rest.find(['"', '\'']) {
            let Some(length) = rest[start + 1..].find(&rest[start..=start]) else { break };
            tokens.extend(pieces(&rest[..start]));
            tokens.push(&rest[start..start + length + 2]);
            rest = &rest[start + length + 2..];
        }
        tokens.extend(pieces(rest));
    }
    tokens.retain(|token| !token.starts_with([' ', '\t']));
    tokens.pop_if(|last| *last == ";");
    let is_trailing =
        |at: usize| tokens[at] == "," && matches!(tokens.get(at + 1), Some(&"}" | &")"));
    (0..tokens.len()).filter(|at| !is_trailing(*at)).map(|at| tokens[at]).collect()
}

/// But for the brackets around an arrow function's only parameter, which a formatter adds.
pub fn is_same_code(one: &str, other: &str) -> bool {
    let bare = |text: &str| {
        let bare =
            text.strip_suffix(" {").unwrap_or(text).strip_suffix(") =>")?.rsplit_once('(')?;
        let is_parameter = pieces(bare.1).len() == 1 && is_name(bare.1) && bare.0.ends_with("= ");
        is_parameter
            .then(|| format!("{}{}{}", bare.0, bare.1, &text[bare.0.len() + bare.1.len() + 2..]))
    };
    one == other || bare(one).is_some_and(|it| it == other)
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| is_in_word(it) && !it.is_ascii_digit())
}

/// What a string token holds, if it has no escape.
pub fn string(token: &str) -> Option<&str> {
    let inner = token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?;
    (!inner.contains('\\')).then_some(inner)
}

/// The pairs of `a, b: c`, or of `a, b as c` with that `separator`, sorted.
pub fn pairs<'a>(list: &[&'a str], separator: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let pair = |item: &[&'a str]| match *item {
        [name] if is_name(name) => Some((name, name)),
        [left, between, right] if between == separator && is_name(left) => Some((
            left,
            if is_name(right) { right } else { string(right).filter(|_| separator == "as")? },
        )),
        _ => None,
    };
    let mut pairs = list
        .split(|token| *token == ",")
        .filter(|_| !list.is_empty())
        .map(pair)
        .collect::<Option<Vec<_>>>()?;
    pairs.sort_unstable();
    Some(pairs)
}
