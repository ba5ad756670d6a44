//! The range in `engines.node`, which only ever narrows.
//!
//! ```text
//! >=14     ^20.19 || >=22.12
//! 20.x     ^20.19
//! 18.x     stays, and the code is written for Node 18
//! ```

use nodejs_semver::Range;
use regraft_js::project::{Package, lowest_version};

use super::Limit;
use crate::esm::target::{Feature, NodeVersion};

/// The first release with the newest feature that the package's range has room for.
pub fn limit(package: &Package) -> Option<Limit> {
    let text = package.manifest.get("engines")?.get("node")?.as_str()?;
    let range = Range::parse(text).ok()?;
    let first_with = |feature: &Feature| range.intersect(&parsed(feature.range()))?.min_version();
    let first = Feature::ALL.iter().rev().find_map(first_with).or_else(|| range.min_version())?;
    Some(Limit {
        version: NodeVersion::exactly(
            first.major().try_into().ok()?,
            first.minor().try_into().ok()?,
        ),
        file: package.folder.child("package.json"),
        offset: 0,
        why: format!("allows only Node {text}"),
    })
}

/// The versions of `current` that have the feature, unless that is all of them or it is no range.
/// If none has it, these are all that do.
pub fn narrowed(current: &str, needs: Feature) -> Option<String> {
    let wanted: Vec<_> = needs.range().split("||").map(parsed).collect();
    let (mut kept, mut has_changed) = (Vec::new(), false);
    for text in current.split("||").map(str::trim) {
        let part = Range::parse(text).ok()?;
        if wanted.iter().any(|it| it.allows_all(&part)) {
            kept.push(text.to_owned());
        } else {
            kept.extend(wanted.iter().filter_map(|it| it.intersect(&part)).map(|it| spelling(&it)));
            has_changed = true;
        }
    }
    kept.dedup();
    has_changed.then(|| if kept.is_empty() { needs.range().to_owned() } else { kept.join(" || ") })
}

/// For a range whose ceiling is below `target`, the same kind of range at that version.
pub fn moved(current: &str, target: NodeVersion) -> Option<String> {
    let (major, minor) = target.first_release();
    let from_there = parsed(&format!(">={major}.{minor}"));
    Range::parse(current).ok()?.intersect(&from_there).is_none().then(|| format!("{major}.x"))
}

fn parsed(range: &str) -> Range {
    Range::parse(range).expect("the range is one of regraft's own")
}

/// One interval as people write it: `^20.19` for `>=20.19.0 <21.0.0-0`.
fn spelling(interval: &Range) -> String {
    let text = interval.to_string();
    let short = |bound: &str| {
        let is_round = bound.starts_with(">=") || (bound.starts_with('<') && !bound.contains('='));
        if is_round { bound.trim_end_matches("-0").trim_end_matches(".0") } else { bound }
            .to_owned()
    };
    let bounds: Vec<_> = text.split(' ').map(short).collect();
    let next_major = lowest_version(&text).map(|(major, _)| format!("<{}", major + 1));
    match &bounds[..] {
        [floor, ceiling] if floor.starts_with(">=") && Some(ceiling) == next_major.as_ref() => {
            floor.replace(">=", "^")
        }
        _ => bounds.join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_only_narrows() {
        for (current, new) in [
            (">= 0.4", Some("^20.19 || >=22.12")),
            ("*", Some("^20.19 || >=22.12")),
            ("<21", Some("^20.19")),
            ("20.x", Some("^20.19")),
            ("^22.5", Some("^22.12")),
            (">=22", Some(">=22.12")),
            (">=18 <24", Some("^20.19 || >=22.12 <24")),
            ("^18.17.0 || ^20.3.0 || >=24.0.0", Some("^20.19 || >=24.0.0")),
            (">=24", None),
            ("20.19.4", None),
            ("^20.19 || >=22.12", None),
            ("latest", None),
        ] {
            assert_eq!(narrowed(current, Feature::RequireEsm).as_deref(), new, "{current}");
        }
    }
}
