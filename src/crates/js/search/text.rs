//! Finds a text in any file, with no regard for syntax.

use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;
use regraft_base::edit::{Lines, Range, RelPath};
use regraft_base::error::Result;
use regraft_base::secrets::blank_file;
use regraft_base::workspace::Workspace;

use super::{Match, Matches, Scope, Slice};

/// Enough to tell a picture from a text.
const SNIFFED_BYTES: u64 = 1024;

/// Without a capital letter in `text`, case does not matter.
pub fn search_text(workspace: &Workspace, text: &str, only: &[String]) -> Result<Matches> {
    let only = only.iter().map(|path| workspace.locate(path)).collect::<Result<_>>()?;
    let pattern = AhoCorasick::builder()
        .ascii_case_insensitive(!text.contains(char::is_uppercase))
        .build([text])
        .expect("one text is not too many");
    let mut files = Scope::new(workspace, only).files();
    files.retain(|it| workspace.peek(it, SNIFFED_BYTES).is_ok_and(|start| !start.contains(&0)));
    let in_file = |path: &&RelPath| {
        let content =
            &workspace.read(path).ok().filter(|it| pattern.is_match(&*it.content))?.content;
        // A guess at a secret must not match.
        let (whole, lines) = (Arc::<str>::from(blank_file(path, content)), Lines::new(content));
        let found =
            pattern.find_iter(&*whole).map(|it| Range::new(it.start() as u32, it.end() as u32));
        let found = found.map(|range| Match {
            file: (*path).clone(),
            position: lines.position(range.start),
            end: lines.position(range.end),
            text: Slice { whole: whole.clone(), range },
            captures: Default::default(),
        });
        Some(found.collect::<Vec<_>>())
    };
    let matches = files.par_iter().filter_map(in_file).flatten_iter().collect();
    Ok(Matches { matches, files_searched: files.len(), ..Matches::default() })
}
