//! JSON files, which must stay as valid as they were.

use regraft_base::edit::FileChange;

use crate::syntax::json;

/// The syntax error that the change adds. A new file may have comments, unless it is a
/// package.json, which Node has to read.
pub fn new_error(change: &FileChange) -> Option<String> {
    let name = change.new_path().filter(|path| path.extension() == "json")?.file_name();
    let strict = |text| json::read_strict(text).map_err(|error| error.to_string());
    let allows_comments =
        ["tsconfig", "jsconfig", ".eslintrc"].iter().any(|it| name.starts_with(it));
    match change {
        FileChange::Edit { before, .. } if json::read_lenient(before).is_err() => None,
        FileChange::Edit { before, after, .. } if !allows_comments && strict(before).is_ok() => {
            strict(after).err()
        }
        FileChange::Create { text, .. } if name == "package.json" => strict(text).err(),
        FileChange::Create { text, .. } | FileChange::Edit { after: text, .. } => {
            json::read_lenient(text).err()
        }
        FileChange::Delete { .. } | FileChange::Rename { .. } => None,
    }
}
