//! Whether a file can take the code of another, and how a new one starts.

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_js::components::is_component;
use regraft_js::module::{Module, StatementKind};
use regraft_js::syntax::Language;

use super::MoveSymbolError;
use super::cargo::Cargo;
use crate::editing::Drafts;
use crate::editing::statements::file_comments;

pub fn directives(module: &Module) -> impl Iterator<Item = &str> {
    module
        .statements
        .iter()
        .filter(|it| it.kind == StatementKind::Directive)
        .map(|it| it.range.of(&module.text))
}

fn refuse(to: &RelPath, reason: &'static str) -> Result<()> {
    Err(MoveSymbolError::BadTarget { to: to.clone(), reason }.into())
}

pub fn prepare(drafts: &mut Drafts<'_>, source: &Module, to: &RelPath) -> Result<()> {
    match Language::of(to) {
        None | Some(Language::Declarations) => return refuse(to, "it is no script"),
        _ if *to == source.path => return refuse(to, "the symbol is there already"),
        Some(own) if source.language.is_typescript() && !own.is_typescript() => {
            return refuse(to, "the code is TypeScript, and needs such a file");
        }
        Some(_) => {}
    }
    if drafts.files.workspace.read(to).is_err() || drafts.module(to)?.text.trim().is_empty() {
        let newline = source.style().newline;
        let comments = file_comments(source).filter(|_| !is_component(&source.path));
        let head: String =
            comments.chain(directives(source)).flat_map(|it| [it, newline]).collect();
        drafts.create(to, &if head.is_empty() { head } else { head + newline }, &source.path);
        return Ok(());
    }
    let target = drafts.module(to)?;
    let runs_on = |it: &Module| {
        ["use client", "use server"].map(|word| directives(it).any(|it| it.contains(word)))
    };
    match target.index.is_script() {
        true => refuse(to, "it has no import or export, so it may be a classic script"),
        false if target.is_commonjs() != source.is_commonjs() => {
            refuse(to, "one of the two files is CommonJS, and the other is not")
        }
        false if runs_on(&target) != runs_on(source) => {
            refuse(to, "the two files differ in `use client` or `use server`")
        }
        false => Ok(()),
    }
}

pub fn check_jsx(cargo: &Cargo<'_>, source: &Module, target: &Module) -> Result<()> {
    let to = &target.path;
    let [ours, theirs] = [source, target]
        .map(|it| Vec::from_iter(file_comments(it).filter(|it| it.contains("@jsx"))));
    match cargo.has_jsx() {
        true if !to.extension().ends_with('x') && to.extension() != source.path.extension() => {
            refuse(to, "the code has JSX, and needs a .jsx or .tsx file")
        }
        true if ours != theirs => refuse(to, "the two files differ in their `@jsx` comments"),
        _ => Ok(()),
    }
}
