//! What the caller says of the places that are in doubt.

use regraft_base::edit::Place;
use serde::{Deserialize, Serialize};

use super::MemberError;

const ALL: &str = "all";

/// Each entry is `all`, a folder, a file, `FILE:LINE` or `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
}

/// How closely `entry` names `place`, if it does.
fn closeness(entry: &str, place: &Place) -> Option<usize> {
    let (entry, place) = (entry.trim_start_matches("./").trim_end_matches('/'), place.to_string());
    let is_named = place
        .strip_prefix(entry)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '/']));
    if is_named { Some(entry.len()) } else { (entry == ALL).then_some(0) }
}

impl Decisions {
    /// `None` if nothing is said of it, or both.
    pub fn includes(&self, place: &Place) -> Option<bool> {
        let [include, exclude] = [&self.include, &self.exclude]
            .map(|all| all.iter().filter_map(|it| closeness(it, place)).max());
        (include != exclude).then_some(include > exclude)
    }

    /// A mistyped place would otherwise fall to `all` in silence.
    pub(super) fn require_known(
        &self,
        places: impl Iterator<Item = Place>,
    ) -> Result<(), MemberError> {
        let places: Vec<_> = places.collect();
        for (argument, entries) in [("include", &self.include), ("exclude", &self.exclude)] {
            if let Some(given) = entries.iter().find(|entry| {
                *entry != ALL && places.iter().all(|it| closeness(entry, it).is_none())
            }) {
                return Err(MemberError::NoSuchDoubt { given: given.clone(), argument });
            }
        }
        Ok(())
    }
}
