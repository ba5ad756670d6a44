//! Reads an ast-grep rule: a whole rule file, or only what stands under its `rule` key.

use std::error::Error;
use std::iter::successors;

use ast_grep_config::{GlobalRules, RuleConfig, RuleCore, SerializableRuleConfig};
use ast_grep_core::Pattern;
use globset::{Glob, GlobSet, GlobSetBuilder};
use regraft_base::edit::RelPath;
use serde_json::{Map, Value, json};

use super::literals::Literals;
use crate::grammar::Grammar;
use crate::search::SearchError;

/// The keys of a rule file that someone may put beside those of a bare rule.
const FILE_KEYS: &[&str] = &[
    "id",
    "language",
    "constraints",
    "utils",
    "transform",
    "rewriters",
    "fix",
    "files",
    "ignores",
];
const RELATIONS: [&str; 4] = ["inside", "has", "precedes", "follows"];

type Result<T> = std::result::Result<T, SearchError>;

pub struct Rule {
    /// A rule file, less the keys below.
    config: Value,
    language: Option<Grammar>,
    files: Option<GlobSet>,
    ignores: Option<GlobSet>,
    pub fix: Option<String>,
}

fn unusable(reason: impl Into<String>) -> SearchError {
    SearchError::Rule { reason: reason.into() }
}

/// ast-grep's outermost error only says which part failed.
fn with_causes(error: &(dyn Error + 'static)) -> SearchError {
    let chain = successors(Some(error), |error| (*error).source()).map(ToString::to_string);
    let first_lines: Vec<_> = chain
        .filter(|message| !message.starts_with("Fail to parse yaml"))
        .map(|message| message.lines().next().unwrap_or("").trim_end_matches('.').to_owned())
        .collect();
    unusable(first_lines.join(": "))
}

impl Rule {
    pub fn read(yaml: &str) -> Result<Self> {
        let documents = ast_grep_config::from_multiple::<Value>(yaml);
        let mut config = match <[Value; 1]>::try_from(documents.map_err(|it| with_causes(&it))?) {
            Ok([Value::Object(config)]) => config,
            Err(documents) if documents.len() > 1 => return Err(unusable("it is several rules")),
            _ => return Err(unusable("it has no keys, such as `pattern` or `kind`")),
        };
        if !config.contains_key("rule") {
            let (outer, rule): (Map<_, _>, Map<_, _>) =
                config.into_iter().partition(|(key, _)| FILE_KEYS.contains(&key.as_str()));
            config = outer;
            config.insert("rule".to_owned(), rule.into());
        }
        let language = config.remove("language").map(|name| {
            let reason = || format!("its language, {name}, is not JavaScript, TypeScript or TSX");
            name.as_str().and_then(Grammar::named).ok_or_else(|| unusable(reason()))
        });
        Ok(Self {
            language: language.transpose()?,
            files: config.remove("files").map(globs).transpose()?,
            ignores: config.remove("ignores").map(globs).transpose()?,
            fix: config.remove("fix").and_then(|fix| Some(fix.as_str()?.to_owned())),
            config: config.into(),
        })
    }

    pub fn is_for(&self, grammar: Grammar) -> bool {
        self.language.is_none_or(|language| language == grammar)
    }

    pub fn covers(&self, path: &RelPath) -> bool {
        let has = |globs: &GlobSet| globs.is_match(path.as_str());
        self.files.as_ref().is_none_or(has) && !self.ignores.as_ref().is_some_and(has)
    }

    pub fn compile(&self, grammar: Grammar) -> Result<RuleCore> {
        let mut config = self.config.clone();
        config["language"] = json!(grammar);
        let config: SerializableRuleConfig<Grammar> =
            serde_json::from_value(config).map_err(|error| with_causes(&error))?;
        let compiled = RuleConfig::try_from(config, &GlobalRules::default());
        Ok(compiled.map_err(|error| with_causes(&error))?.matcher)
    }

    /// The patterns for the matched node itself, and not those under `inside` or `has`.
    pub fn own_patterns(&self, grammar: Grammar) -> Vec<Pattern> {
        let (mut patterns, mut rules) = (Vec::new(), vec![&self.config["rule"]]);
        while let Some(rule) = rules.pop() {
            patterns.extend(pattern_of(rule, grammar));
            rules.extend(items(&rule["all"]).chain(items(&rule["any"])).rev());
            // ast-grep has refused utilities that match themselves.
            rules.extend(rule["matches"].as_str().and_then(|name| self.config["utils"].get(name)));
        }
        patterns
    }

    pub fn literals(&self, grammar: Grammar) -> Literals {
        literals_of(&self.config["rule"], grammar)
    }
}

fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn literals_of(rule: &Value, grammar: Grammar) -> Literals {
    let of = |rule| literals_of(rule, grammar);
    let own = pattern_of(rule, grammar).map_or(Literals::NONE, |pattern| Literals::of(&pattern));
    let related = RELATIONS.iter().filter_map(|relation| rule.get(relation));
    let any = rule.get("any").map(|any| Literals::Any(items(any).map(of).collect()));
    Literals::All(items(&rule["all"]).chain(related).map(of).chain(any).chain([own]).collect())
}

/// `None` also for another strictness than the default, under which any token may be skipped.
fn pattern_of(rule: &Value, grammar: Grammar) -> Option<Pattern> {
    let pattern = rule.get("pattern")?;
    if pattern.get("strictness").is_some_and(|strictness| strictness != "smart") {
        return None;
    }
    let text = pattern.as_str().or(pattern["context"].as_str())?;
    match pattern["selector"].as_str() {
        Some(selector) => Pattern::contextual(text, selector, grammar).ok(),
        None => Pattern::try_new(text, grammar).ok(),
    }
}

fn globs(list: Value) -> Result<GlobSet> {
    let texts: Vec<String> = serde_json::from_value(list)
        .map_err(|_| unusable("`files` and `ignores` must be lists of globs"))?;
    let mut set = GlobSetBuilder::new();
    for text in texts {
        set.add(Glob::new(text.trim_start_matches("./")).map_err(|error| with_causes(&error))?);
    }
    set.build().map_err(|error| with_causes(&error))
}
