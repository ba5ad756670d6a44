//! A program that a check comes to run. Two that are equal check the same.

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;

use super::kind::is_among;
use super::shell;

/// These change how a result is shown, or how soon.
const COSMETIC: &str = "--bail --cache --ci --color --colors --coverage --exit --no-color \
    --no-coverage --pretty --quiet --run --runInBand --silent --verbose -b -i run";
const COSMETIC_WITH_VALUE: &str = "--coverage-report --coverageReporters --format --formatter \
    --maxWorkers --output-file --outputFile --reporter --reporter-option --reporter-options \
    --reporters --test-reporter --test-reporter-destination --timeout -R -f";
const COSMETIC_VARIABLES: &str = "CI DEBUG FORCE_COLOR NODE_ENV=test NO_COLOR";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Leaf {
    pub folder: RelPath,
    pub program: String,
    /// The files and folders that it is given.
    pub operands: Vec<String>,
    /// All the arguments and variables that may change its result.
    settings: BTreeSet<String>,
}

impl Leaf {
    pub fn of(folder: &RelPath, words: &[String], variables: &BTreeSet<String>) -> Self {
        // These choose other files or other settings.
        let is_choice = |it: &str| is_among(it, "--config --noEmit --project -c -p");
        let chosen = words.windows(2).filter(|it| is_choice(&it[0])).map(|it| it[1].as_str());
        let last_path =
            words[1..].last().filter(|it| it.contains(['/', '.']) && !it.starts_with('-'));
        let operands = shell::operands(words).chain(chosen).chain(last_path.map(String::as_str));
        let operands = BTreeSet::from_iter(operands.map(str::to_owned)).into_iter().collect();

        let is_listed = |word: &str, list: &str| {
            is_among(word, list) || is_among(word.split('=').next().unwrap_or_default(), list)
        };
        let matters = |pair: &&[String]| {
            !is_among(&pair[0], COSMETIC_WITH_VALUE)
                && !is_listed(&pair[1], COSMETIC_WITH_VALUE)
                && (words[0] == "tsc" && pair[1] == "-b" || !is_listed(&pair[1], COSMETIC))
        };
        let arguments = words.windows(2).filter(matters).map(|pair| &pair[1]);
        let variables = variables.iter().filter(|it| !is_listed(it, COSMETIC_VARIABLES));
        let settings = arguments.chain(variables).cloned().collect();
        Self { folder: folder.clone(), program: words[0].clone(), operands, settings }
    }
}
