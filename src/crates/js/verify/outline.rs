//! What verification needs to know of one file, as oxc reads it.
//!
//! This lists imports a second time on purpose. It must not share a mistake with `recognize`, by
//! which the changes were made.

use std::cell::RefCell;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_semantic::{SemanticBuilder, Stats};
use oxc_syntax::module_record::{
    ExportExportName, ExportImportName, ImportImportName, ModuleRecord,
};
use regraft_base::edit::{Lines, RelPath};
use thin_vec::ThinVec;

use crate::project::Format;
use crate::syntax::{Goal, Language, SyntaxError, budget, parse, require_shallow};
use crate::tools::lint::Directive;

const COMMONJS_NAMES: [&str; 5] = ["require", "module", "exports", "__dirname", "__filename"];

pub struct Outline {
    text: Arc<str>,
    format: Format,
    pub errors: ThinVec<String>,
    /// Parallel to `errors`.
    error_offsets: ThinVec<Option<usize>>,
    /// It has types, which are imported and exported by rules that only a compiler can check.
    pub is_typed: bool,
    /// It is past a limit, so its other errors are not known.
    pub is_unread: bool,
    pub requests: Vec<Request>,
    pub exports: Vec<Box<str>>,
    /// The specifiers of `export *`.
    pub passes_on: ThinVec<String>,
    pub free_commonjs_names: ThinVec<&'static str>,
    pub comments: u64,
}

/// `import { names } from 'specifier'`
pub struct Request {
    pub specifier: Box<str>,
    pub names: Box<[Box<str>]>,
}

thread_local! {
    static ARENA: RefCell<Allocator> = RefCell::default();
}

impl Outline {
    pub fn of(path: &RelPath, text: &Arc<str>, format: Format) -> Self {
        let _file = regraft_base::in_flight::enter(path.as_str());
        let language = Language::of(path).unwrap_or(Language::JavaScript);
        let mut outline = Self {
            text: text.clone(),
            format,
            errors: ThinVec::new(),
            error_offsets: ThinVec::new(),
            is_typed: language.is_typescript(),
            is_unread: false,
            requests: Vec::new(),
            exports: Vec::new(),
            passes_on: ThinVec::new(),
            free_commonjs_names: ThinVec::new(),
            comments: 0,
        };
        let read = require_shallow(text).and_then(|()| {
            ARENA.with_borrow_mut(|arena| {
                arena.reset();
                outline.read(arena, text, language, path.extension() == "cjs")
            })
        });
        if let Err(error) = read {
            outline.is_unread = true;
            outline.add_error(&error.message, Some(error.offset as usize));
        }
        // oxc does not read Flow, so for such a file swc's verdict has to do.
        if !outline.errors.is_empty() && text.contains("@flow") {
            let goal = if format == Format::Module { Goal::Module } else { Goal::CommonJs };
            if let Ok(parsed) = parse(text, language, goal)
                && parsed.language == Language::Flow
            {
                outline.errors.clear();
                outline.is_typed = true;
                outline.comments =
                    comment_digest(parsed.comments.iter().map(|comment| comment.of(text)));
            }
        }
        outline
    }

    pub fn is_of(&self, text: &Arc<str>, format: Format) -> bool {
        self.format == format && self.text == *text
    }

    pub fn line_of(&self, error: &str) -> Option<u32> {
        let offset = self.error_offsets[self.errors.iter().position(|known| known == error)?]?;
        Some(Lines::new(self.text.trim_start_matches('\u{feff}')).position(offset as u32).line)
    }

    /// Parses the text and fills in the outline. Syntax errors go to `errors`, and it fails only
    /// past the budget of the parser.
    fn read(
        &mut self,
        arena: &Allocator,
        text: &str,
        language: Language,
        is_cjs: bool,
    ) -> Result<(), SyntaxError> {
        let kind = language.source_type();
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let is_script = self.format == Format::CommonJs && !self.is_typed;
        let mut parsed = budget::oxc::parse(
            arena,
            text,
            if is_script { kind.with_commonjs(true) } else { kind.with_module(true) },
        )?;
        if is_script && parsed.module_record.has_module_syntax {
            parsed = budget::oxc::parse(arena, text, kind.with_module(true))?;
            if is_cjs && parsed.diagnostics.is_empty() {
                self.add_error("a .cjs file cannot have `import` or `export`", None);
            }
        }
        for error in parsed.diagnostics.iter() {
            self.add_error(
                &error.message,
                error.labels.last().map(|label| label.offset() as usize),
            );
        }
        if parsed.panicked {
            return Ok(());
        }
        // These guesses only size the lists of the builder. Without them it walks the tree once
        // more, to count.
        let bytes = text.len() as u32;
        let stats = Stats::new(bytes / 8, bytes / 256, bytes / 128, bytes / 40);
        let built = SemanticBuilder::new()
            .with_stats(stats)
            .with_check_syntax_error(true)
            .build(&parsed.program);
        for error in built.diagnostics.iter() {
            self.add_error(
                &error.message,
                error.labels.last().map(|label| label.offset() as usize),
            );
        }
        if self.format == Format::Module {
            let free = built.semantic.scoping().root_unresolved_references();
            self.free_commonjs_names = COMMONJS_NAMES
                .into_iter()
                .filter(|name| free.keys().any(|key| key.as_str() == *name))
                .collect();
        }
        self.comments = comment_digest(
            parsed.program.comments.iter().map(|comment| comment.span.source_text(text)),
        );
        self.record(&parsed.module_record);
        Ok(())
    }

    fn add_error(&mut self, message: &str, offset: Option<usize>) {
        self.errors.push(message.to_owned());
        self.error_offsets.push(offset);
    }

    fn record(&mut self, record: &ModuleRecord<'_>) {
        let mut requests: rustc_hash::FxHashMap<&str, Vec<&str>> = record
            .requested_modules
            .keys()
            .map(|specifier| (specifier.as_str(), Vec::new()))
            .collect();
        for entry in &record.import_entries {
            let name = match &entry.import_name {
                ImportImportName::Name(name) => name.name.as_str(),
                ImportImportName::Default(_) => "default",
                ImportImportName::NamespaceObject => continue,
            };
            requests.entry(entry.module_request.name.as_str()).or_default().push(name);
        }
        for entry in record.local_export_entries.iter().chain(&record.indirect_export_entries) {
            match &entry.export_name {
                ExportExportName::Name(name) => self.exports.push(name.name.as_str().into()),
                ExportExportName::Default(_) => self.exports.push("default".into()),
                ExportExportName::Null => {}
            }
            // oxc lists `import { a } from "x"; export { a }` here too, and the loop above has
            // taken that one.
            if let (Some(from), ExportImportName::Name(name)) =
                (&entry.module_request, &entry.import_name)
                && record
                    .import_entries
                    .binary_search_by_key(&entry.statement_span.start, |it| it.statement_span.start)
                    .is_err()
            {
                requests.entry(from.name.as_str()).or_default().push(name.name.as_str());
            }
        }
        let stars =
            record.star_export_entries.iter().filter_map(|entry| entry.module_request.as_ref());
        self.passes_on = stars.map(|from| from.name.to_string()).collect();
        self.exports.sort_unstable();
        self.requests = requests
            .into_iter()
            .map(|(specifier, names)| Request {
                specifier: specifier.into(),
                names: names.iter().map(|name| Box::from(*name)).collect(),
            })
            .collect();
        self.requests.sort_unstable_by(|a, b| a.specifier.cmp(&b.specifier));
    }
}

/// The same for the same comments, in any order and at any indentation. The migration adds hints for
/// coverage and notes for its next run, and edits the types in JSDoc, so those do not count.
pub fn comment_digest<'a>(comments: impl Iterator<Item = &'a str>) -> u64 {
    use std::hash::Hasher;
    let own = ["/* c8 ignore ", "/* v8 ignore next ", "/* istanbul ignore next */", "// regraft: "];
    let is_own = |comment: &str| own.iter().any(|it| comment.starts_with(it));
    // One that turns off a lint rule about `require` may have to change or go.
    comments.filter(|comment| !is_own(comment) && Directive::parse(comment).is_none()).fold(
        0,
        |digest, comment| {
            let mut hasher = rustc_hash::FxHasher::default();
            // Only the text counts, since `<!--` has to become `//`.
            let text = ["//", "<!--", "-->"]
                .iter()
                .find_map(|opener| comment.strip_prefix(opener))
                .unwrap_or(comment);
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
                let line = text[start..end].trim_ascii();
                let has_type =
                    || line.contains("import") || (line.contains('@') && line.contains('{'));
                hasher.write(if text.starts_with("/**") && has_type() {
                    b"@"
                } else {
                    line.as_bytes()
                });
                start = end;
            }
            digest.wrapping_add(hasher.finish())
        },
    )
}
