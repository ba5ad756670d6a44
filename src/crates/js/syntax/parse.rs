//! Parses a file with swc and resolves its scopes.

use std::any::Any;
use std::panic::{RefUnwindSafe, catch_unwind};

use oxc_allocator::Allocator;
use oxc_span::SourceType;
use regraft_base::edit::{Range, RelPath};
use swc_common::comments::SingleThreadedComments;
use swc_common::{BytePos, GLOBALS, Globals, Mark, Spanned, SyntaxContext};
use swc_ecma_ast::{Module, Program};
use swc_ecma_parser::{EsSyntax, FlowSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_visit::VisitMutWith;

use super::ScriptBlock;
use super::budget::swc::Metered;
use super::budget::{self, Overspent};
use super::depth::{require_shallow, require_shallow_heritage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// With JSX, as Babel reads it.
    JavaScript,
    Flow,
    TypeScript,
    Tsx,
    Declarations,
}

impl Language {
    /// For a file with no extension, from its first bytes.
    pub fn of_shebang(start: &[u8]) -> Option<Self> {
        let first_line = start.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
        let mut words = first_line.split(|byte| byte.is_ascii_whitespace() || *byte == b'/');
        words.any(|word| word == b"node" || word == b"nodejs").then_some(Self::JavaScript)
    }

    pub fn of(path: &RelPath) -> Option<Self> {
        Some(match path.extension() {
            "js" | "jsx" | "cjs" | "mjs" => Self::JavaScript,
            "ts" | "cts" | "mts" if path.stem().ends_with(".d") => Self::Declarations,
            "ts" | "cts" | "mts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            _ => return None,
        })
    }

    pub fn is_typescript(self) -> bool {
        matches!(self, Self::TypeScript | Self::Tsx | Self::Declarations)
    }

    /// For oxc, which does not read Flow.
    pub fn source_type(self) -> SourceType {
        match self {
            Self::JavaScript | Self::Flow => SourceType::jsx(),
            Self::TypeScript => SourceType::ts(),
            Self::Tsx => SourceType::tsx(),
            Self::Declarations => SourceType::d_ts(),
        }
    }

    fn syntax(self) -> Syntax {
        match self {
            Self::JavaScript => Syntax::Es(EsSyntax {
                jsx: true,
                decorators: true,
                import_attributes: true,
                auto_accessors: true,
                explicit_resource_management: true,
                ..EsSyntax::default()
            }),
            Self::Flow => Syntax::Flow(FlowSyntax {
                jsx: true,
                all: true,
                enums: true,
                decorators: true,
                ..FlowSyntax::default()
            }),
            Self::TypeScript | Self::Tsx | Self::Declarations => Syntax::Typescript(TsSyntax {
                tsx: self == Self::Tsx,
                dts: self == Self::Declarations,
                decorators: true,
                ..TsSyntax::default()
            }),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Read as a module only if that fails, which is how Node and Babel both behave.
    CommonJs,
    Module,
}

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub offset: u32,
    pub message: String,
    /// The text may be valid, and is past a limit.
    pub is_too_deep: bool,
}

impl SyntaxError {
    pub fn new(offset: u32, message: impl ToString) -> Self {
        Self { offset, message: message.to_string(), is_too_deep: false }
    }

    /// For an error that was found in a block alone.
    fn in_file(self, block: Range) -> Self {
        Self { offset: block.start + self.offset, ..self }
    }
}

pub struct Parsed {
    pub program: Program,
    /// Differs from the language asked for when the file turned out to have Flow types.
    pub language: Language,
    /// In text order, delimiters included.
    pub comments: Vec<Range>,
    /// The context of identifiers that the file does not declare.
    pub unresolved: SyntaxContext,
    pub top_level: SyntaxContext,
}

/// A [`Parsed`] whose identifiers have no contexts.
pub struct Unresolved {
    pub program: Program,
    language: Language,
    pub comments: Vec<Range>,
}

impl Unresolved {
    fn with_scopes(self, text: &str) -> Result<Parsed, SyntaxError> {
        let Self { mut program, language, comments } = self;
        require_shallow_heritage(text, &program)?;
        let (unresolved, top_level) = (Mark::new(), Mark::new());
        let types = language != Language::JavaScript;
        program
            .visit_mut_with(&mut swc_ecma_transforms_base::resolver(unresolved, top_level, types));
        Ok(Parsed {
            program,
            language,
            comments,
            unresolved: SyntaxContext::empty().apply_mark(unresolved),
            top_level: SyntaxContext::empty().apply_mark(top_level),
        })
    }
}

/// swc reserves position 0.
const FIRST_POSITION: u32 = 1;

pub fn range(node: &impl Spanned) -> Range {
    let span = node.span();
    Range::new(span.lo.0.saturating_sub(FIRST_POSITION), span.hi.0.saturating_sub(FIRST_POSITION))
}

pub fn parse(text: &str, language: Language, goal: Goal) -> Result<Parsed, SyntaxError> {
    parse_ranges(text, &[Range::new(0, text.len() as u32)], language, goal)
}

/// Parses blocks of a file as one module, in which each sees what the others declare. Ranges are
/// those of the whole file. Blocks of data or of other languages are left out.
pub fn parse_blocks(
    text: &str,
    blocks: &[ScriptBlock<'_>],
    goal: Goal,
) -> Result<Parsed, SyntaxError> {
    let scripts = blocks.iter().filter_map(|block| Some((block.range, block.language?)));
    let (ranges, languages): (Vec<_>, Vec<_>) = scripts.unzip();
    let widest = languages.into_iter().max_by_key(|it| (it.is_typescript(), *it == Language::Tsx));
    parse_ranges(text, &ranges, widest.unwrap_or(Language::JavaScript), goal)
}

fn parse_ranges(
    text: &str,
    blocks: &[Range],
    language: Language,
    goal: Goal,
) -> Result<Parsed, SyntaxError> {
    parse_and_then(text, blocks, language, goal, |tree| tree.with_scopes(text))
}

/// Like [`parse_blocks`], for a reader that does not care what a name refers to.
pub fn parse_without_scopes(
    text: &str,
    blocks: &[Range],
    language: Language,
) -> Result<Unresolved, SyntaxError> {
    parse_and_then(text, blocks, language, Goal::CommonJs, Ok)
}

fn parse_and_then<T>(
    text: &str,
    blocks: &[Range],
    language: Language,
    goal: Goal,
    finish: impl Fn(Unresolved) -> Result<T, SyntaxError> + RefUnwindSafe,
) -> Result<T, SyntaxError> {
    for block in blocks {
        require_shallow(block.of(text)).map_err(|error| error.in_file(*block))?;
    }
    let attempts: &[(Language, Goal)] = match (language, goal) {
        (Language::JavaScript, Goal::CommonJs) => &[
            (Language::JavaScript, Goal::CommonJs),
            (Language::JavaScript, Goal::Module),
            (Language::Flow, Goal::CommonJs),
            (Language::Flow, Goal::Module),
        ],
        (Language::JavaScript, Goal::Module) => &[(language, goal), (Language::Flow, goal)],
        _ => &[(language, Goal::Module)],
    };
    let mut furthest: Option<SyntaxError> = None;
    for &(language, goal) in attempts {
        // Flow's grammar is lenient enough to hide a mistake in plain JavaScript.
        if language == Language::Flow && !text.contains("@flow") {
            break;
        }
        // swc panics on some mistakes, and one such file must not end the run.
        let attempt = catch_unwind(|| {
            GLOBALS.set(&Globals::new(), || finish(parse_as(text, blocks, language, goal)?))
        });
        match attempt.unwrap_or_else(|payload| Err(given_up(text, &*payload))) {
            Ok(parsed) => return Ok(parsed),
            Err(error) if error.is_too_deep => return Err(error),
            Err(error) if furthest.as_ref().is_none_or(|best| error.offset > best.offset) => {
                furthest = Some(error);
            }
            Err(_) => {}
        }
    }
    Err(furthest.expect("there is an attempt"))
}

/// A file that takes oxc too much work must not be edited, since the result could not be checked.
pub fn require_verifiable(text: &str, language: Language) -> Result<(), SyntaxError> {
    budget::oxc::parse(&Allocator::new(), text, language.source_type().with_module(true)).map(drop)
}

fn given_up(text: &str, payload: &(dyn Any + Send)) -> SyntaxError {
    match Overspent::caught(payload) {
        Some(overspent) => overspent.in_text(text),
        None => SyntaxError::new(0, "the parser gave up on it"),
    }
}

fn parse_as(
    text: &str,
    blocks: &[Range],
    language: Language,
    goal: Goal,
) -> Result<Unresolved, SyntaxError> {
    let comments = SingleThreadedComments::default();
    let mut programs =
        blocks.iter().map(|block| parse_block(text, *block, language, goal, &comments));
    let mut program = programs.next().unwrap_or_else(|| Ok(Program::Module(Module::default())))?;
    for next in programs {
        append(&mut program, next?);
    }
    let (leading, trailing) = comments.borrow_all();
    let mut ranges: Vec<Range> = leading
        .values()
        .chain(trailing.values())
        .flatten()
        .map(|comment| with_opener(text, range(comment)))
        .collect();
    ranges.sort_unstable();
    ranges.dedup();
    Ok(Unresolved { program, language, comments: ranges })
}

fn parse_block(
    text: &str,
    block: Range,
    language: Language,
    goal: Goal,
    comments: &SingleThreadedComments,
) -> Result<Program, SyntaxError> {
    let code = block.of(text);
    // A shebang may follow a BOM. `SourceMap` would strip the BOM too, but shift every span.
    let body = code.strip_prefix('\u{feff}').unwrap_or(code);
    let end = FIRST_POSITION + block.end;
    let input = StringInput::new(body, BytePos(end - body.len() as u32), BytePos(end));
    let lexer = Lexer::new(language.syntax(), Default::default(), input, Some(comments));
    let mut parser = Parser::new_from(Metered::new(lexer, text));
    let result = match goal {
        Goal::CommonJs => parser.parse_commonjs().map(Program::Script),
        Goal::Module if language.is_typescript() => {
            // Or else `import.meta` and a top-level `await` are errors.
            parser.allow_module_syntax();
            parser.parse_typescript_module().map(Program::Module)
        }
        Goal::Module => parser.parse_module().map(Program::Module),
    };
    let recovered =
        parser.take_errors().into_iter().find(|error| !is_tolerated(error.kind(), goal));
    let program = match (result, recovered) {
        (Ok(program), None) => program,
        (Err(error), _) | (_, Some(error)) => {
            return Err(SyntaxError::new(range(&error).start, error.kind().msg()));
        }
    };
    // swc gets through `a < (b = a < (b = 1))` cheaply, but oxc, which checks each result, may not.
    if parser.input().iter().has_nested_guesses {
        require_verifiable(code, language).map_err(|error| error.in_file(block))?;
    }
    Ok(program)
}

fn append(program: &mut Program, next: Program) {
    match (program, next) {
        (Program::Module(module), Program::Module(next)) => {
            module.span.hi = next.span.hi;
            module.body.extend(next.body);
        }
        (Program::Script(script), Program::Script(next)) => {
            script.span.hi = next.span.hi;
            script.body.extend(next.body);
        }
        _ => unreachable!("all blocks are parsed with one goal"),
    }
}

/// swc leaves all or part of `<!--` and `-->` out of a comment's span.
fn with_opener(text: &str, comment: Range) -> Range {
    let (before, own) = (&text[..comment.start as usize], comment.of(text));
    let missing = if before.ends_with("-->") && !own.starts_with("/*") {
        3
    } else {
        u32::from(before.ends_with('<') && own.starts_with("!--"))
    };
    Range::new(comment.start - missing, comment.end)
}

/// swc rejects `010`, `with (a) {}` and `delete a` even in a sloppy script, where Node accepts
/// them.
fn is_tolerated(error: &swc_ecma_parser::error::SyntaxError, goal: Goal) -> bool {
    use swc_ecma_parser::error::SyntaxError::*;
    goal == Goal::CommonJs
        && matches!(
            error,
            TS1085 | TS2410 | TS1102 | TS2703 | LegacyDecimal | LegacyOctal | WithInStrict
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typescript_may_use_all_the_syntax_of_a_module() {
        for text in [
            "export const a: string = import.meta.url;",
            "function f() { return import.meta.dirname; }",
            "namespace A { export const a = import.meta.url; }",
            "await f();",
            "const a = await f();",
            "if (a) { await f(); }",
            "for await (const a of b) {}",
            "await using a = f();",
            "import a from './a.json' with { type: 'json' };",
            "export * as a from './a'; export { b as 'c d' } from './a';",
            "import a = require('./a'); export = a;",
        ] {
            for language in [Language::TypeScript, Language::Tsx] {
                let error = parse(text, language, Goal::CommonJs).err();
                assert!(error.is_none(), "{text}: {error:?}");
            }
        }
    }
}
