//! Gives a loop over a folder a site for each file that it requires.
//!
//! ```js
//! for (const file of fs.readdirSync(folder)) require(`./routes/${file}`);   // ./routes/users.js, ...
//! ```

use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, Workspace};

use crate::facts::{Facts, FolderLoop, Form, Site, SiteKind, Specifier};

/// A loop whose files cannot be told is dropped, which leaves a computed `require` like any other.
pub(super) fn add_listed_sites(
    workspace: &Workspace,
    path: &RelPath,
    text: &str,
    facts: &mut Facts,
) {
    for mut each in std::mem::take(&mut facts.folder_loops) {
        let Some(names) = names_of_files(workspace, path, text, &each) else { continue };
        let mut call = facts.sites[each.site].clone();
        call.usage.whole |= !matches!(call.form, Form::Statement(_));
        for name in names {
            let specifier = Specifier::Fixed(format!("{}{name}", each.folder).into());
            let site = Site { kind: SiteKind::Listed, specifier, member: None, ..call.clone() };
            each.files.push(facts.sites.push(site));
        }
        facts.folder_loops.push(each);
    }
}

fn names_of_files<'a>(
    workspace: &'a Workspace,
    path: &RelPath,
    text: &str,
    each: &FolderLoop,
) -> Option<Vec<&'a str>> {
    let folder = path.parent().join(&each.folder)?;
    let is_quoted =
        |word: &str| ['\'', '"'].iter().any(|it| text.contains(&format!("{it}{word}{it}")));
    let skips_itself =
        text.contains("__filename") || is_quoted(path.file_name()) || is_quoted(path.stem());
    let is_skipped_test =
        |name: &str| [".test.js", ".spec.js"].iter().any(|it| name.ends_with(it) && is_quoted(it));
    let mut names = Vec::new();
    let first = workspace.entries().partition_point(|(entry, _)| entry.as_str() < folder.as_str());
    let near = workspace.entries()[first..].iter();
    let near = near.take_while(|(entry, _)| entry.as_str().starts_with(folder.as_str()));
    for (entry, kind) in near.filter(|(entry, _)| entry.folder() == folder.as_str()) {
        let name = entry.file_name();
        if each.suffix.as_ref().is_some_and(|suffix| !name.ends_with(suffix))
            || (entry == path && skips_itself)
            || is_skipped_test(name)
        {
            continue;
        }
        // `require` would throw for a file such as README.md, so the loop has to skip it.
        match (kind, entry.extension()) {
            _ if entry == path || name.contains(['%', '#', '?']) => return None,
            (Kind::File, "js" | "cjs") => names.push(name),
            (Kind::File, "json" | "node" | "mjs" | "ts") => return None,
            (Kind::File, _) => {}
            _ => return None,
        }
    }
    (!names.is_empty()).then_some(names)
}
