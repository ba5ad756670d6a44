//! Guesses what was meant by a name or a path that does not exist.

/// Nothing longer is a slip, and comparing takes quadratic time.
const MAX_BYTES: usize = 256;
const MIN_SIMILARITY: f64 = 0.6;
const MIN_PART_BYTES: usize = 3;

/// The name that is most like `given`, if any is much like it.
pub fn name<T: AsRef<str>>(given: &str, names: impl IntoIterator<Item = T>) -> Option<T> {
    let (as_given, sorted) = (plain(given)?, plain(&sort_words(given))?);
    best(names, |name| {
        similarity(&as_given, &plain(name)?)
            .or_else(|| similarity(&sorted, &plain(&sort_words(name))?))
    })
}

/// The file's name counts most, so that a wrong folder or extension still leads to it.
pub fn path<T: AsRef<str>>(given: &str, paths: impl IntoIterator<Item = T>) -> Option<T> {
    let (whole, own_stem) = (plain(given)?, plain(stem(given))?);
    best(paths, |path| {
        let by_name = strsim::normalized_damerau_levenshtein(&own_stem, &plain(stem(path))?);
        let by_path = || Some(strsim::normalized_damerau_levenshtein(&whole, &plain(path)?));
        (by_name >= MIN_SIMILARITY).then(by_path)?.map(|by_path| by_name + by_path)
    })
}

/// Of equals, the first.
fn best<T: AsRef<str>>(
    candidates: impl IntoIterator<Item = T>,
    score: impl Fn(&str) -> Option<f64>,
) -> Option<T> {
    let scored = candidates.into_iter().filter_map(|it| Some((score(it.as_ref())?, it)));
    scored.min_by(|(one, _), (other, _)| other.total_cmp(one)).map(|(_, candidate)| candidate)
}

fn similarity(one: &str, other: &str) -> Option<f64> {
    let score = strsim::normalized_damerau_levenshtein(one, other);
    let is_part = |part: &str, whole: &str| part.len() >= MIN_PART_BYTES && whole.contains(part);
    (score >= MIN_SIMILARITY || is_part(one, other) || is_part(other, one)).then_some(score)
}

/// So that `newName` is `new_name`.
fn plain(text: &str) -> Option<String> {
    (text.len() <= MAX_BYTES).then(|| text.replace(['_', '-'], "").to_lowercase())
}

/// So that `read_source` is `source_read`.
fn sort_words(name: &str) -> String {
    let mut words: Vec<_> = name.split(['_', '-']).collect();
    words.sort_unstable();
    words.concat()
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_survives_slips_case_and_affixes() {
        let names = ["file", "line", "new_name", "ast_search", "ast_migrate_cjs_to_esm"];
        let slips = ["flie", "newName", "file_path", "regraft__ast_search", "migrate", "colour"];
        let found = slips.map(|given| name(given, names).unwrap_or("none"));
        assert_eq!(found, ["file", "new_name", "file", "ast_search", names[4], "none"]);
    }

    #[test]
    fn a_path_survives_a_wrong_folder_or_extension() {
        let paths = ["lib", "lib/cart.js", "lib/money.js", "test/cart.js", "test/money.test.js"];
        let slips = ["src/money.js", "lib/money", "lib/mony.ts", "tests/cart.js", "lib\\cart.js"];
        let found = slips.map(|given| path(given, paths).unwrap());
        assert_eq!(found, [paths[2], paths[2], paths[2], paths[3], paths[1]]);
        assert_eq!(path("lib/zebra.js", paths), None);
    }
}
