//! Rewrites the matches of one file.

use std::cell::LazyCell;

use regraft_base::edit::{FileChange, Finding, Lines, Range, TextEditBuilder, Unseen};
use regraft_base::error::{ProcessError, Result};
use regraft_base::secrets::BLANK;
use regraft_js::components::{Component, Expression};
use regraft_js::grammar::{self, Tree, is_comment, range};
use regraft_js::search::Matched;
use regraft_js::syntax::{Language, Source, Style, require_verifiable};

use super::comments::{line_above, line_end_after};
use super::expand::write_in_place;
use super::kinds::is_text;
use super::site::{Left, Site, outermost};
use super::template::Replacement;
use super::writer::{File, Writer, run_together};
use super::{deletion, findings, hazards};
use crate::unmasking::{UnmaskingError, keep_masked};

pub struct Rewritten {
    pub matches: usize,
    pub change: Option<FileChange>,
    pub rewritten: usize,
    pub findings: Vec<Finding>,
}

pub fn rewrite(
    matched: &Matched<'_>,
    replacement: &Replacement,
    reports_misses: bool,
) -> Result<Rewritten> {
    let Matched { path, text, tree, matcher, hits } = matched;
    let component = grammar::component(tree);
    if !hits.is_empty()
        && component.is_none()
        && let Err(error) =
            require_verifiable(&text.content, Language::of(path).unwrap_or(Language::JavaScript))
    {
        let position = Lines::new(&text.content).position(error.offset);
        let reason = format!("It was not rewritten: {}.", error.message);
        let findings = vec![Unseen::Unparsed.at((*path).clone(), position, &reason)];
        return Ok(Rewritten { matches: hits.len(), change: None, rewritten: 0, findings });
    }
    let (comments, verbatim) = comments_and_strings(tree);
    let source = Source { text: grammar::source(tree), comments: &comments };
    let has_secrets = source.text != &*text.content;
    let has_secret = |place: Range| has_secrets && place.of(source.text).contains(BLANK);
    let file = File { source, style: Style::of_layout(source.text), verbatim };

    let (mut sites, mut left, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for hit in hits {
        let planned = match text.invalid_at {
            Some(_) => Err(Left::NotUtf8),
            None if has_secret(range(hit)) => Err(Left::Secret),
            None => Site::plan(hit, matcher, replacement, source),
        };
        let at = range(hit).start;
        let site = match planned {
            Ok(site) if has_secret(site.range) => {
                left.push((Left::Secret, at));
                continue;
            }
            Ok(site) if !fits_its_markup(&site, component, source) => {
                left.push((Left::ValueUsed, at));
                continue;
            }
            Ok(site) => site,
            Err(why) => {
                left.push((why, at));
                continue;
            }
        };
        replacement.check_names(&site.template, matcher)?;
        let mut hazards = hazards::of(&site);
        match hazards.pop_if(|it| it.is_certain) {
            Some(hazard) => left.push((Left::Hazard(hazard), at)),
            None => sites.push(site),
        }
        doubts.extend(hazards.into_iter().map(|hazard| (hazard, at)));
    }
    let shifting = deletion::take_shifting(&mut sites);
    left.extend(shifting.iter().map(|site| (Left::WouldShift, site.core.start)));
    // These parse a changed copy of the text, as a script.
    if reports_misses && component.is_none() {
        left.extend(matcher.near_misses(tree, hits).into_iter().map(|at| (Left::NearMiss, at)));
        let is_match = |at: &u32| hits.binary_search_by_key(at, |hit| range(hit).start).is_ok();
        let missed = matcher.places_without_comments(source.text, &comments);
        left.extend(missed.into_iter().filter(|at| !is_match(at)).map(|at| (Left::Commented, at)));
    }
    let lines = LazyCell::new(|| Lines::new(&text.content));
    let left = left.into_iter().map(|(why, at)| findings::left(why, path, lines.position(at)));
    let doubts = doubts.iter().map(|(it, at)| findings::hazard(it, path, lines.position(*at)));
    let findings = left.chain(doubts).collect();
    deletion::keep_neighbours_apart(&mut sites, source);
    deletion::take_space(&mut sites, source);

    let edit =
        edits(&file, &sites, component).finish().map_err(|offset| ProcessError::Unverified {
            place: format!("{path}:{}", lines.position(offset).line),
            reason: "two replacements overlap".to_owned(),
        })?;
    if has_secrets {
        // A rule can capture code outside its match, as with `inside`.
        if edit.apply(&text.content).matches(BLANK).count() > text.content.matches(BLANK).count() {
            return Err(UnmaskingError::Unmasking { file: (*path).clone() }.into());
        }
        keep_masked(path, path, &text.content, &edit)?;
    }
    let path = || (*path).clone();
    let change = FileChange::splice(path(), path(), &text.content, &edit, text.executable);
    Ok(Rewritten { matches: hits.len(), change, rewritten: sites.len(), findings })
}

/// Markup needs each of its expressions, and has no room for a comment, or in an unquoted attribute.
fn fits_its_markup(site: &Site<'_>, component: Option<&Component>, source: Source<'_>) -> bool {
    component.is_none_or(|component| match component.expression_around(site.core) {
        Some(around) => {
            around.quote != Some(' ')
                && around.range.contains(site.range)
                && source.comments_in(around.range).is_empty()
        }
        None => true,
    })
}

fn fit_to_markup(text: &mut String, site: &Site<'_>, around: &Expression) {
    let other = if around.quote == Some('"') { "'" } else { "\"" };
    match around.quote {
        Some(quote) if !site.template.tokens.iter().any(|it| it.text.contains(other)) => {
            *text = text.replace(quote, other)
        }
        // Svelte would take `{/` for the end of a block.
        None if text.starts_with('/') => *text = format!("({text})"),
        _ => {}
    }
}

/// The comments of a file, and the pieces of its strings that span lines.
fn comments_and_strings(tree: &Tree) -> (Vec<Range>, Vec<Range>) {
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
    (comments, verbatim)
}

fn edits(file: &File<'_>, sites: &[Site<'_>], component: Option<&Component>) -> TextEditBuilder {
    let source = file.source;
    let (mut edit, mut end) = (TextEditBuilder::default(), 0);
    for (site, inner) in outermost(sites) {
        // When both items of `[a, b]` are deleted, each takes the comma between them.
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

        if let Some(around) = component.and_then(|it| it.expression_around(site.core)) {
            fit_to_markup(&mut out.text, site, around);
        }

        let line_end = line_end_after(site, source);
        let last_line = out.line();
        let trailing = out.trailing.pop_if(|(_, line)| *line == last_line && line_end.is_some());
        out.homeless.extend(out.trailing.drain(..).map(|(comment, _)| comment));
        out.homeless.retain(|it| trailing.is_none_or(|(comment, _)| comment != *it));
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
        if let Some(((comment, _), at)) = trailing.zip(line_end) {
            edit.insert(at, format!(" {}", comment.of(source.text)));
        }
        if let Some(at) = site.guard {
            edit.insert(at, ";");
        }
        end = replaced.end;
    }
    edit
}
