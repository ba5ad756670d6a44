//! The paths in pages and stylesheets, and the imports in MDX and in a page's own scripts.
//!
//! ```text
//! <script src="/src/main.ts">     <img src="img/a.png?v=2">     import a from './a.js'
//! @use "vars";                    url(../img/a.png)             @import "@/styles/a.css";
//! ```

use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use regex::{Captures, Regex};
use regraft_base::edit::{Range, RelPath};
use regraft_base::workspace::Kind;
use regraft_js::project::{Resolved, Rules, substitute};

use super::spelling::{Base, Ending};
use super::{Trees, Update};

pub const STYLESHEETS: [&str; 5] = ["scss", "sass", "css", "less", "styl"];
/// What would end a URL, whether or not it has quotes.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'\'')
    .add(b'(')
    .add(b')')
    .add(b'#')
    .add(b'?')
    .add(b'<')
    .add(b'>')
    .add(b'&');

/// One group matches: a path, or a list of them.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r#"(?i:\bsrcset)\s*=\s*["'](?<set>[^"']+)"#,
        r#"(?:(?i:\b(?:data|href|poster|src))\s*=|(?i:\burl)\()\s*(?:"([^"]+)"|'([^']+)'|([^\s"'()>]+))"#,
        r#"@(?:forward|import|require|use)(?:\s*\([a-z, ]+\))?\s*(?<styles>(?:["'][^"'\n]+["']\s*,?\s*)+)"#,
        r#"(?:(?:\b(?:import|export|composes)\b[^"';<]*?\bfrom)|\bimport\(?)\s*["'](?<module>[^"'\n]+)"#,
        r"\]\((?<link>[^\s()]+)",
    ];
    Regex::new(&forms.join("|")).expect("it is valid")
});
/// Code that is only shown.
static SAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?ms)^\s*```.*?^\s*```|<pre\b.*?</pre>|<code\b.*?</code>").expect("it is valid")
});

/// How a path leaves out parts of its file's name.
#[derive(Clone, Copy)]
enum Shortening {
    None,
    /// `vars` for `_vars.scss`, `vars.scss` or `vars/_index.scss`.
    Stylesheet,
    Module(Ending),
}

impl Trees<'_> {
    pub(super) fn update_urls(&self) -> Vec<(&RelPath, Update)> {
        let workspace = self.files.workspace;
        let has_urls = |path: &&RelPath| {
            STYLESHEETS.contains(&path.extension())
                || matches!(path.extension(), "htm" | "html" | "mdx")
        };
        let update = |path| {
            let text = &workspace.read(path).ok().filter(|it| it.invalid_at.is_none())?.content;
            let mut update = Update::default();
            for (url, is_import) in urls(path, text) {
                let written = url.split(['?', '#']).next().unwrap_or(url);
                let start = (url.as_ptr().addr() - text.as_ptr().addr()) as u32;
                let range = Range::new(start, start + written.len() as u32);
                // `<base>` gives the relative ones another start.
                let is_known = written.starts_with('/') || !text.contains("<base ");
                match self.follow_url(path, written, is_import).filter(|_| is_known) {
                    Some(new) if new == written => update.settled.push(range),
                    Some(new) => {
                        keep_namespace(text, range, &new, &mut update);
                        update.replace_string(range, text, &new);
                    }
                    None => {}
                }
            }
            Some((path, update))
        };
        let files: Vec<_> = workspace.files().filter(has_urls).collect();
        files.into_par_iter().filter_map(update).collect()
    }

    /// `None` if it leads to no file of the project, or nothing would lead there afterwards.
    fn follow_url(&self, file: &RelPath, written: &str, is_import: bool) -> Option<String> {
        let decoded = percent_decode_str(written).decode_utf8().ok()?;
        let find = |path: Option<RelPath>| self.file_at(&path?, file, is_import);
        let base = Base::of(file, self.moves);
        let new = if let Some(rest) = decoded.strip_prefix('/') {
            // A site's root may be any folder above the file, or the one for static files in it.
            let above = file.ancestors().filter_map(RelPath::new);
            let mut roots = above.flat_map(|it| [it.child("public"), it.child("static"), it]);
            let (root, target) =
                roots.find_map(|root| Some((root.clone(), find(root.join(rest))?)))?;
            format!("/{}", target.below(&self.moves.path(&root))?)
        } else if let Some(target) = find(base.old.join(&decoded)) {
            match base.fits(&decoded, &target) {
                true => return Some(written.to_owned()),
                false if is_import && !STYLESHEETS.contains(&file.extension()) => {
                    base.way(&decoded, &target, self.moves)
                }
                false => base.plain_way(&decoded, &target, self.moves),
            }
        } else {
            // webpack's loaders for styles want a `~` before an alias.
            let alias =
                decoded.strip_prefix('~').filter(|it| !it.starts_with('/')).unwrap_or(&decoded);
            let aliases = self.files.project.aliases(file);
            let (key, target) = aliases.iter().find_map(|(key, folder)| {
                Some((key, find(RelPath::new(&substitute(key, folder, alias)?))?))
            })?;
            let after = self.after.aliases(self.moves.file(file));
            let aliased = after
                .iter()
                .filter(|it| it.0 == *key)
                .find_map(|(_, folder)| substitute(folder, key, target.as_str()));
            let tilde = &decoded[..decoded.len() - alias.len()];
            aliased
                .map_or_else(|| base.way("./_", &target, self.moves), |it| format!("{tilde}{it}"))
        };
        Some(if new == decoded {
            written.to_owned()
        } else if is_import {
            new
        } else {
            utf8_percent_encode(&new, UNSAFE).to_string()
        })
    }

    /// The new place of the file that `path` means, shortened in the same way.
    fn file_at(&self, path: &RelPath, user: &RelPath, is_import: bool) -> Option<RelPath> {
        let is_file = |it: &RelPath| self.files.workspace.kind(it.as_str()) == Some(Kind::File);
        let (target, shortening) = if is_file(path) {
            (path.clone(), Shortening::None)
        } else if !is_import {
            return None;
        } else if STYLESHEETS.contains(&user.extension()) {
            let partial = path.parent().child(&format!("_{}", path.file_name()));
            let stems = [partial.clone(), path.clone(), path.child("_index"), path.child("index")];
            let spelt = stems.iter().flat_map(|stem| {
                [user.extension()]
                    .into_iter()
                    .chain(STYLESHEETS)
                    .map(move |it| format!("{stem}.{it}"))
            });
            (
                spelt.filter_map(|it| RelPath::new(&it)).chain([partial]).find(is_file)?,
                Shortening::Stylesheet,
            )
        } else {
            let way = path.relative_to(&user.parent());
            let Resolved::Own(target) =
                self.files.project.resolve_source(user, &way, Rules::Import)
            else {
                return None;
            };
            let ending = Ending::of(&way, &target);
            (target, Shortening::Module(ending))
        };
        let moved = self.moves.file(&target);
        Some(match shortening {
            Shortening::None => moved.clone(),
            _ if *moved == target => path.clone(),
            Shortening::Module(ending) => ending.choices(&target, moved)[0].spell(moved),
            Shortening::Stylesheet => {
                let name = if STYLESHEETS.contains(&path.extension()) {
                    moved.file_name()
                } else {
                    moved.stem()
                };
                match name.trim_start_matches('_') {
                    "index" if target.parent() == *path => moved.parent(),
                    _ if path.file_name().starts_with('_')
                        || !matches!(moved.extension(), "sass" | "scss") =>
                    {
                        moved.parent().child(name)
                    }
                    bare => moved.parent().child(bare),
                }
            }
        })
    }
}

/// Each URL in `text`, and whether a compiler may complete it.
fn urls<'t>(file: &RelPath, text: &'t str) -> impl Iterator<Item = (&'t str, bool)> {
    let samples: Vec<_> = SAMPLE.find_iter(text).map(|it| it.range()).collect();
    let is_markdown = file.extension() == "mdx";
    let is_real = move |found: &Captures<'_>| {
        samples.iter().all(|it| !it.contains(&found.get_match().start()))
            && (is_markdown || found.name("link").is_none())
    };
    URL.captures_iter(text).filter(is_real).flat_map(|found| {
        let value = found.iter().skip(1).flatten().next().map_or("", |it| it.as_str());
        let urls = match (found.name("set"), found.name("styles")) {
            (Some(_), _) => {
                value.split(',').filter_map(|it| it.split_whitespace().next()).collect()
            }
            (_, Some(_)) => value.split(['"', '\'']).skip(1).step_by(2).collect(),
            _ => vec![value.trim()],
        };
        let is_import = found.name("styles").or(found.name("module")).is_some();
        urls.into_iter().filter(|it| !it.is_empty()).map(move |url| (url, is_import))
    })
}

/// `@use "vars"` makes the namespace `vars`, which the rest of the file goes on using.
fn keep_namespace(text: &str, path: Range, new: &str, update: &mut Update) {
    let namespace = |path: &str| {
        path.rsplit('/')
            .next()
            .and_then(|it| it.trim_start_matches('_').split('.').next())
            .map(str::to_owned)
    };
    let (Some(old), Some(new)) = (namespace(path.of(text)), namespace(new)) else { return };
    if old == new || !text[..path.start as usize - 1].trim_end().ends_with("@use") {
        return;
    }
    let end = path.end + 1;
    match text[end as usize..].strip_prefix(" as ") {
        None if text.contains(&format!("{old}.")) => update.edit.insert(end, format!(" as {old}")),
        Some(rest)
            if rest.strip_prefix(&new).is_some_and(|it| it.starts_with([';', ' ', '\n'])) =>
        {
            update.edit.delete(Range::new(end, end + (" as ".len() + new.len()) as u32));
        }
        _ => {}
    }
}
