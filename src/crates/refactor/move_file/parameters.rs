//! The parameters that a route gets from its path, such as `slug` in `post/[slug]/page.tsx`.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_js::project::Resolved;
use regraft_js::symbols::files::{FileId, Files};
use rustc_hash::FxHashSet;

use super::MoveError;

/// `[id]`, `[[id]]`, `[...id]`, `[id=matcher]`, or Remix's `$id`.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\[(?:\.\.\.)?|\$)(\w+)").expect("it is valid"));

/// `params.id`, `query['id']`, `params: { id }` or `const { id } = useParams()`.
fn reading_of(name: &str) -> Regex {
    let holder = r"(?:\bparams|\bquery|\buse\w*Params)\b";
    let keys = format!(r"\{{[^{{}}]*\b{name}\b[^{{}}]*\}}");
    let access = format!(r#"{holder}(?:<[^>]*>)?[()?!]*(?:\.|\[["']){name}\b"#);
    let forms = [access, format!(r"{holder}\s*:\s*{keys}"), format!(r"{keys}\s*=[^;=\n]*{holder}")];
    Regex::new(&forms.join("|")).expect("the name is a word")
}

/// Refuses to take a parameter from `route` that it reads, itself or through what it imports.
pub(super) fn check(
    files: &Files<'_>,
    route: &RelPath,
    old: &str,
    new: &str,
) -> Result<(), MoveError> {
    let names = |path| PARAMETER.captures_iter(path).map(|it| it.extract::<1>().1[0]);
    for name in names(old).filter(|name| names(new).all(|it| it != *name)) {
        let reading = reading_of(name);
        let mut used = files.id(route).into_iter().flat_map(|it| with_imports(files, it));
        if let Some(file) = used.find(|it| {
            files.workspace.read(files.path(*it)).is_ok_and(|it| reading.is_match(&it.content))
        }) {
            return Err(MoveError::LosesParameter {
                file: files.path(file).clone(),
                name: name.into(),
            });
        }
    }
    Ok(())
}

/// `file` and all that it imports, nearest first.
fn with_imports(files: &Files<'_>, file: FileId) -> Vec<FileId> {
    let (mut all, mut seen, mut next) = (vec![file], FxHashSet::from_iter([file]), 0);
    while let Some(&file) = all.get(next) {
        for (request, _) in files.index(file).requests.iter_enumerated() {
            if let Resolved::Own(path) = files.target(file, request) {
                all.extend(files.id(path).filter(|it| seen.insert(*it)));
            }
        }
        next += 1;
    }
    all
}
