//! Biome's formatter, and whether it sorts imports.
//!
//! ```json
//! { "formatter": { "indentStyle": "space" },
//!   "javascript": { "formatter": { "quoteStyle": "single" } } }
//! ```

pub(super) mod linter;
mod settings;

use serde_json::Value as Json;

pub use self::settings::{Biome, Settings};
use super::editorconfig::EditorConfigs;
use crate::layout::{Dialect, Options, TrailingCommas, Wrapping};

impl Settings<'_> {
    /// `None` if its formatter leaves the file alone.
    pub fn layout(&self, editor: &EditorConfigs) -> Option<Options> {
        let mut options = Options::defaults(Dialect::Biome(self.release));
        if self.values["formatter"]["useEditorconfig"] == true {
            editor.apply(self.path, &mut options);
        }
        let sections = [&self.values["formatter"], &self.values[self.language()]["formatter"]];
        if self.release >= (2, 0) && self.path.file_name() == "package.json" {
            options.wrapping = Wrapping::Always;
        }
        for (name, value) in sections.into_iter().filter_map(Json::as_object).flatten() {
            set(&mut options, name, value);
        }
        self.is_on("formatter").then_some(options)
    }

    /// The options of `organizeImports`, where that is on. They may be null.
    pub fn import_order(&self) -> Option<&Json> {
        if self.release < (2, 0) {
            return self.is_on("organizeImports").then_some(&Json::Null);
        }
        let actions = &self.values["assist"]["actions"];
        let action = &actions["source"]["organizeImports"];
        let is_recommended =
            actions["recommended"] != false && actions["source"]["recommended"] != false;
        let is_on = if action.is_null() {
            is_recommended
        } else {
            action != "off" && action["level"] != "off"
        };
        (is_on && self.is_on("assist")).then_some(&action["options"])
    }
}

fn set(options: &mut Options, name: &str, value: &Json) {
    let number = value.as_u64().map(|it| it as usize);
    match name {
        "lineWidth" => options.width = number.unwrap_or(options.width),
        "indentWidth" | "indentSize" => options.tab_width = number.unwrap_or(options.tab_width),
        "indentStyle" => options.uses_tabs = value == "tab",
        "semicolons" => options.semicolons = value == "always",
        "quoteStyle" => options.quote = Some(if value == "single" { '\'' } else { '"' }),
        "bracketSpacing" => options.brace_spaces = value == true,
        "arrowParentheses" => options.arrow_parens = value == "always",
        "trailingCommas" | "trailingComma" => {
            options.trailing_commas = TrailingCommas::named(value.as_str());
        }
        "expand" if value == "always" => options.wrapping = Wrapping::Always,
        "expand" if value == "never" => options.wrapping = Wrapping::Never,
        "expand" => options.wrapping = Wrapping::AsWritten,
        _ => {}
    }
}
