//! Rewrites the matches of one file.

use std::cell::LazyCell;

use super::comments::line_above;
use super::deletion;
use super::expand::write_in_place;
use super::kinds::is_text;
use super::site::{Left, Site, outermost};
use super::template::Replacement;
use super::writer::{File, Writer, run_together};
use crate::edit::{FileChange, Finding, Level, Lines, Position, Range, RelPath, TextEditBuilder};
use crate::error::{Error, Result};
use crate::grammar::{is_comment, range};
use crate::search::Matched;
use crate::syntax::{Source, Style};

pub struct Rewritten {
    pub matches: usize,
    pub change: Option<FileChange>,
    pub rewritten: usize,
    pub findings: Vec<Finding>,
}

pub fn rewrite(matched: &Matched<'_>, replacement: &Replacement) -> Result<Rewritten> {
    let Matched { path, text, tree, matcher, hits } = matched;
    let (mut comments, mut verbatim) = (Vec::new(), Vec::new());
    for leaf in tree.root().dfs().filter(|node| node.is_leaf()) {
        if is_comment(&leaf) {
            // A line comment takes in the carriage return of its line end.
            let Range { start, .. } = range(&leaf);
            comments
                .push(Range::new(start, start + leaf.text().trim_end_matches('\r').len() as u32));
        } else if leaf.kind() != "jsx_text" && leaf.text().contains('\n') {
            verbatim.push(range(&leaf));
        }
    }
    let source = Source { text: &text.content, comments: &comments };
    let file = File { source, style: Style::of_layout(source.text), verbatim };

    let (mut sites, mut left) = (Vec::new(), Vec::new());
    for hit in hits {
        let planned = match text.invalid_at {
            Some(_) => Err(Left::NotUtf8),
            None => Site::plan(hit, matcher, replacement, source),
        };
        match planned {
            Ok(site) => sites.push(site),
            Err(why) => left.push((why, range(hit).start)),
        }
    }
    let is_match = |at: &u32| hits.binary_search_by_key(at, |hit| range(hit).start).is_ok();
    let missed = matcher.places_without_comments(source.text, &comments);
    left.extend(missed.into_iter().filter(|at| !is_match(at)).map(|at| (Left::Commented, at)));
    let lines = LazyCell::new(|| Lines::new(source.text));
    let findings =
        left.into_iter().map(|(why, at)| finding(why, path, lines.position(at))).collect();
    deletion::take_space(&mut sites, source);

    let edit = edits(&file, &sites).finish().map_err(|offset| Error::Unverified {
        place: format!("{path}:{}", lines.position(offset).line),
        reason: "two replacements overlap".to_owned(),
    })?;
    let path = || (*path).clone();
    let change = FileChange::splice(path(), path(), &text.content, &edit, text.executable);
    Ok(Rewritten { matches: hits.len(), change, rewritten: sites.len(), findings })
}

fn edits(file: &File<'_>, sites: &[Site<'_>]) -> TextEditBuilder {
    let source = file.source;
    let (mut edit, mut end) = (TextEditBuilder::default(), 0);
    for (site, inner) in outermost(sites) {
        // Two deletions can lay claim to one comma.
        let replaced = Range::new(site.range.start.max(end), site.range.end.max(end));
        let mut out = Writer::at(file, replaced.start);
        write_in_place(&mut out, site, inner, Range::new(0, source.end()));
        if !is_text(&site.hit.kind()) || !site.hit.is_leaf() {
            if run_together(source.slice(0, replaced.start), &out.text) {
                out.text.insert(0, ' ');
            }
            if run_together(&out.text, source.slice(replaced.end, source.end())) {
                out.text.push(' ');
            }
        }

        out.homeless.sort_unstable();
        out.homeless.dedup();
        if !out.homeless.is_empty() {
            let place = line_above(&site.hit, source).min(replaced.start);
            let mut above = Writer::at(file, place);
            for comment in &out.homeless {
                above.comment(*comment);
                above.new_line(source.indentation(place));
            }
            edit.insert(place, above.text);
        }
        edit.replace(replaced, out.text);
        end = replaced.end;
    }
    edit
}

fn finding(why: Left, file: &RelPath, position: Position) -> Finding {
    let (code, reason, next_step) = match why {
        Left::Unmentioned(code) => (
            "rewrite-would-drop",
            format!("The match has `{code}`, which the pattern does not."),
            "Rewrite it with a pattern that has this part too.",
        ),
        Left::ValueUsed => (
            "rewrite-misplaced",
            "The code around the match needs a value or a node here.".to_owned(),
            "Rewrite the code around it, or give an expression as the replacement.",
        ),
        Left::Commented => (
            "rewrite-commented",
            "Only a comment keeps this from being a match.".to_owned(),
            "Edit it by hand, or use a pattern with a capture after the comment.",
        ),
        Left::Unparsed => (
            "rewrite-unparsed",
            "The grammar cannot read all of the match.".to_owned(),
            "Edit it by hand.",
        ),
        Left::NotUtf8 => {
            ("not-utf8", "The file is not UTF-8.".to_owned(), "Save it as UTF-8, then run again.")
        }
    };
    Finding { level: Level::Left, file: file.clone(), position, code, reason, next_step }
}
