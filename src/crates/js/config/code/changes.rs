//! Marks the parts of a value that code may change after it is made.
//!
//! ```text
//! const config = { a: 1, b: 2 };
//! if (ci) config.a = 3;    // `a` is 1 or 3, and `b` is still 2
//! ```

use regraft_base::edit::Range;

use crate::config::value::{Entry, Key, Kind, Value};

/// Notes that the code at `range` may put `new` at `path`, in which `None` is any key. Without a
/// new value, it may change anything inside what is there.
pub fn apply(value: &mut Value, path: &[Option<String>], new: Option<&Value>, range: Range) {
    let later = |key: &Option<String>, value| Entry { range, key: Key::Later(key.clone()), value };
    match (&mut value.kind, path, new) {
        (Kind::OneOf(arms), ..) => arms.iter_mut().for_each(|arm| apply(arm, path, new, range)),
        (Kind::Unknown(parts), _, Some(new)) => {
            let wrap = |inner, key: &Option<String>| Value::later(key.clone(), inner, range);
            parts.push(path.iter().rev().fold(new.clone(), wrap));
        }
        (Kind::Object(entries) | Kind::Array(entries), [key], Some(new)) => {
            entries.push(later(key, new.clone()));
        }
        (Kind::Object(entries) | Kind::Array(entries), [], None) => {
            entries.iter_mut().for_each(|entry| apply(&mut entry.value, path, new, range));
            entries.push(later(&None, Value::unknown(range)));
        }
        (Kind::Object(entries) | Kind::Array(entries), [key, rest @ ..], _) => {
            for entry in entries {
                if matches!(entry.key, Key::Spread) {
                    apply(&mut entry.value, path, new, range);
                } else if key.as_ref().is_none_or(|key| entry.may_set(key)) {
                    apply(&mut entry.value, rest, new, range);
                }
            }
        }
        _ => {}
    }
}
