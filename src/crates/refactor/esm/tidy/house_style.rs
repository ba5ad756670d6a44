//! What the formatters and the linters of one file say about its looks.
//!
//! ```json
//! { "rules": { "comma-dangle": ["error", "always-multiline"], "max-len": ["error", 100] } }
//! ```

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_js::layout::{Dialect, Options, TrailingCommas};
use regraft_js::project::Version;
use regraft_js::syntax::Style;
use regraft_js::tools::lint::{Rule, Settings};
use serde_json::Value as Json;

use super::unmet_rules::{self, PRETTIER_PLUGINS};
use crate::esm::survey::Survey;

/// The rules that say where imports and exports go, and what lies between them.
const RULES_ON_ORDER: [&str; 7] = [
    "import/newline-after-import",
    "import/order",
    "padding-line-between-statements",
    "perfectionist/sort-exports",
    "sort-imports",
    "tslint/ordered-imports",
    "unicorn/prefer-export-from",
];
const DEFAULT_MAX_LEN: usize = 80;
const DEFAULT_TAB_WIDTH: usize = 4;

#[derive(Default)]
pub struct HouseStyle {
    linters: Vec<Arc<Settings>>,
    layouts: Vec<Options>,
    /// Biome's release and its options for imports, if it sorts those of this file.
    pub organizer: Option<(Version, Json)>,
    /// A plugin with which Prettier sorts imports.
    pub sorting_plugin: Option<&'static str>,
}

impl HouseStyle {
    pub fn of(survey: &Survey<'_>, path: &RelPath) -> Self {
        let linters = survey.linters.of(path).into_iter().map(|(_, settings)| settings).collect();
        let mut house = Self { linters, ..Self::default() };
        house.layouts =
            survey.formatters.options(survey.graph, path, house.rule("prettier/prettier"));
        let biome = survey.formatters.biome.settings(path);
        house.organizer = biome.and_then(|it| Some((it.release, it.import_order()?.clone())));
        let is_installed = |name: &&str| {
            survey.graph.owners_of(path).any(|it| it.manifest.depends_on(name).is_some())
        };
        if !house.layouts.is_empty() {
            house.sorting_plugin = PRETTIER_PLUGINS.into_iter().find(is_installed);
        }
        house
    }

    pub fn rule(&self, name: &str) -> Option<&Rule> {
        self.linters.iter().find_map(|settings| settings.rule(name))
    }

    /// Without options, one that is borrowed from another package would seem to have its defaults.
    fn known_rule(&self, name: &str) -> Option<&Rule> {
        self.rule(name).filter(|it| !it.severity.is_null())
    }

    pub fn has_rules_on_order(&self) -> bool {
        let mut rules = RULES_ON_ORDER.into_iter().chain(unmet_rules::RULES.map(|it| it.0));
        self.organizer.is_some()
            || self.sorting_plugin.is_some()
            || rules.any(|name| self.rule(name).is_some())
    }

    pub fn wants_one_import_each(&self) -> bool {
        self.organizer.as_ref().is_some_and(|(release, _)| *release >= (2, 0))
            || self.rule("import/no-duplicates").or(self.rule("no-duplicate-imports")).is_some()
    }

    pub fn wants_named_defaults(&self) -> bool {
        let rules = ["import/no-anonymous-default-export", "unicorn/no-anonymous-default-export"];
        rules.iter().any(|name| self.rule(name).is_some())
    }

    pub fn wants_function_expressions(&self) -> bool {
        self.choice("func-style", "", "expression") == Some("expression")
            // They ask a declaration for a comment, and let an expression be.
            || ["require-jsdoc", "jsdoc/require-jsdoc"].iter().any(|it| self.rule(it).is_some())
    }

    /// Those of each formatter that may be in charge, with the line ends of `text`.
    pub fn layouts(&self, text: &str) -> impl Iterator<Item = Options> + use<'_> {
        let newline = Style::newline_of(text);
        self.layouts.iter().map(move |options| Options { newline, ..*options })
    }

    /// A file's habits, corrected by what its tools ask for. It may be too short to show them all.
    pub fn style(&self, mut style: Style) -> Style {
        if let Some(options) = self.layouts.first() {
            style.indent = options.indent().unwrap_or(style.indent);
            style.space_after_name = false;
            style.width = options.width;
            style.trailing_commas = options.trailing_commas > TrailingCommas::None;
        }
        let is =
            |name, key, default, wanted: &str| Some(self.choice(name, key, default)? == wanted);
        let quotes = self.choice("quotes", "", "double").filter(|it| *it != "backtick");
        let commas = self.choice("comma-dangle", "exports", "never");
        let spaced = is("space-before-function-paren", "named", "always", "always");
        Style {
            quote: quotes.map_or(style.quote, |it| if it == "single" { '\'' } else { '"' }),
            semicolons: is("semi", "", "always", "always").unwrap_or(style.semicolons),
            indent: self.indent().unwrap_or(style.indent),
            brace_spaces: is("object-curly-spacing", "", "never", "always")
                .unwrap_or(style.brace_spaces),
            trailing_commas: commas.map_or(style.trailing_commas, |it| it.starts_with("always")),
            space_after_name: spaced.unwrap_or(style.space_after_name),
            width: self.max_length().unwrap_or(style.width),
            max_names_inline: self.min_properties().map_or(style.max_names_inline, |it| it - 1),
            ..style
        }
    }

    /// The word that a rule is set to, as in `'never'` or in `{ key: 'never' }`.
    fn choice<'a>(&'a self, name: &str, key: &str, default: &'a str) -> Option<&'a str> {
        match self.known_rule(name)?.options.first() {
            Some(Json::Object(words)) => words.get(key).map_or(Some(default), Json::as_str),
            Some(word) => word.as_str(),
            None => Some(default),
        }
        .filter(|word| !matches!(*word, "ignore" | "only-multiline"))
    }

    fn indent(&self) -> Option<&'static str> {
        match self.known_rule("indent")?.options.first() {
            Some(size) if size == "tab" => Some("\t"),
            Some(size) => Style::spaces(size.as_u64()? as usize),
            None => Style::spaces(DEFAULT_TAB_WIDTH),
        }
    }

    /// From how many names on `object-curly-newline` wants braces on lines of their own.
    fn min_properties(&self) -> Option<usize> {
        let options = self.rule("object-curly-newline")?.options.first()?.as_object()?;
        let of_kinds = options.values().filter_map(|it| it.get("minProperties"));
        let counts = options.get("minProperties").into_iter().chain(of_kinds);
        counts.filter_map(Json::as_u64).filter(|it| *it > 0).min().map(|it| it as usize)
    }

    fn max_length(&self) -> Option<usize> {
        self.rule("max-len").map(limit_of)
    }

    /// Whether `max-len` is on, and no formatter sees to it.
    pub fn limits_lines(&self) -> bool {
        self.layouts.is_empty() && self.rule("max-len").is_some()
    }

    /// Whether `max-len` objects to it, and no formatter would mend that.
    pub fn is_too_long(&self, line: &str) -> bool {
        self.layouts.is_empty() && self.rule("max-len").is_some_and(|it| exceeds_max_len(it, line))
    }

    /// Prettier's way to break a line suits most sets of rules.
    pub fn layout_for_long_lines(&self, style: Style) -> Option<Options> {
        let after_arguments = self.choice("comma-dangle", "functions", "never");
        let trailing_commas = match after_arguments {
            Some(word) if word.starts_with("always") => TrailingCommas::All,
            _ if style.trailing_commas => TrailingCommas::Es5,
            _ => TrailingCommas::None,
        };
        Some(Options {
            width: self.max_length()?,
            tab_width: if style.indent == "\t" { DEFAULT_TAB_WIDTH } else { style.indent.len() },
            uses_tabs: style.indent == "\t",
            newline: style.newline,
            quote: None,
            semicolons: style.semicolons,
            trailing_commas,
            brace_spaces: style.brace_spaces,
            arrow_parens: self.choice("arrow-parens", "", "always") != Some("as-needed"),
            breaks_lone_names: true,
            ..Options::defaults(Dialect::LATEST_PRETTIER)
        })
    }
}

pub fn exceeds_max_len(rule: &Rule, line: &str) -> bool {
    let tab_width = number(rule, 1, "tabWidth").unwrap_or(DEFAULT_TAB_WIDTH);
    let length: usize = line.chars().map(|it| if it == '\t' { tab_width } else { 1 }).sum();
    let ignores = |key| rule.option(key).is_some_and(|it| it == true);
    let is_exempt = (ignores("ignoreStrings") && line.contains(['\'', '"']))
        || (ignores("ignoreTemplateLiterals") && line.contains('`'))
        || (ignores("ignoreUrls") && line.contains("://"));
    !is_exempt && length > limit_of(rule)
}

fn limit_of(max_len: &Rule) -> usize {
    number(max_len, 0, "code").unwrap_or(DEFAULT_MAX_LEN)
}

/// An option that is given by its place or by its key.
fn number(rule: &Rule, place: usize, key: &str) -> Option<usize> {
    let by_place = rule.options.get(place).and_then(Json::as_u64);
    by_place.or_else(|| rule.option(key)?.as_u64()).map(|it| it as usize)
}
