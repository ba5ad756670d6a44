//! Walks, reads and parses a project's scripts and resolves their scopes, and does no more.

use std::ffi::OsStr;
use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use swc_common::{BytePos, GLOBALS, Globals, Mark};
use swc_ecma_ast::Program;
use swc_ecma_parser::{Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_transforms_base::resolver;

use crate::Result;

pub fn run(dir: &Path, extension: &OsStr) -> Result<()> {
    let files = scripts(dir, extension)?;
    let bytes = files.par_iter().map(|file| analyse(file)).sum::<Result<usize>>()?;
    println!("The floor parses {} files, {:.1} MB.", files.len(), bytes as f64 / 1e6);
    Ok(())
}

pub fn scripts(dir: &Path, extension: &OsStr) -> Result<Vec<PathBuf>> {
    let walk = ignore::WalkBuilder::new(dir)
        .hidden(false)
        .parents(false)
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git")
        .build();
    let mut files = Vec::new();
    for entry in walk {
        let entry = entry?;
        if entry.path().extension() == Some(extension)
            && entry.file_type().is_some_and(|kind| kind.is_file())
        {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Returns the file's size.
fn analyse(file: &Path) -> Result<usize> {
    let text = fs::read_to_string(file)?;
    let input = StringInput::new(&text, BytePos(1), BytePos(1 + u32::try_from(text.len())?));
    let is_typed = file.extension().is_some_and(|it| it == "ts");
    let parsed = if is_typed {
        let mut parser = Parser::new(Syntax::Typescript(TsSyntax::default()), input, None);
        parser.parse_typescript_module().map(Program::Module)
    } else {
        Parser::new(Syntax::default(), input, None).parse_commonjs().map(Program::Script)
    };
    let program = parsed.map_err(|error| format!("{}: {}", file.display(), error.kind().msg()))?;
    GLOBALS.set(&Globals::new(), || {
        black_box(program.apply(resolver(Mark::new(), Mark::new(), is_typed)));
    });
    Ok(text.len())
}
