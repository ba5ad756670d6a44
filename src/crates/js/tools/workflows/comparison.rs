//! Tells whether two texts of a workflow differ in nothing but the versions of Node.
//!
//! ```text
//! node: [16, 20]                    node: [20, 22]                    yes
//! - { node: 16, flags: --old }      gone, and 16 with it              yes
//! - { node: 20, lint: true }        gone, and 20 stays                no
//! image: node:16                    image: other/node:20              no
//! ```
//!
//! The broker relies on it, so whatever is not understood is a difference.

use regraft_base::edit::{Range, RelPath};

use super::{Leg, Versions, has_node_versions};
use crate::config::{Config, Property, Value};
use crate::tools::runtimes::{Form, Written};

// No honest change comes near these, and they bound the work that a hostile one can cause.
const MAX_BYTES: usize = 256 << 10;
const MAX_NEW_ITEMS: usize = 64;

pub fn differs_only_in_node_versions(path: &RelPath, before: &str, after: &str) -> bool {
    let items = |text: &str| text.matches([',', '-']).count();
    let is_small = after.len() <= MAX_BYTES && items(after) <= items(before) + MAX_NEW_ITEMS;
    if !has_node_versions(path) || !is_small || adds_syntax(before, after) {
        return false;
    }
    let (Ok(old), Ok(new)) = (Config::parse(path, before), Config::parse(path, after)) else {
        return false;
    };
    let sides = Sides { old: Side::of(&old), new: Side::of(&new) };
    old.root.is_object() && sides.are_alike(&old.root, &new.root, new.root.range)
}

/// Parsers disagree on tags, directives and some line breaks, so none of those may be new.
fn adds_syntax(before: &str, after: &str) -> bool {
    let is_mark = |it: &char| {
        "!%&*?#:{}[]\r".contains(*it) || !(it.is_ascii_graphic() || " \n".contains(*it))
    };
    let mut old = before.chars().filter(is_mark);
    let has_odd_break = after.contains(['\u{85}', '\u{2028}', '\u{2029}'])
        || after.matches('\r').count() != after.matches("\r\n").count();
    has_odd_break || !after.chars().filter(is_mark).all(|mark| old.any(|it| it == mark))
}

struct Side<'a> {
    text: &'a str,
    versions: Versions,
}

struct Sides<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

impl<'a> Side<'a> {
    fn of(config: &'a Config) -> Self {
        Self { text: &config.text, versions: Versions::of(config) }
    }

    /// The leg that `item` is, or is the label of.
    fn leg_of(&self, item: &Value) -> Option<&Leg> {
        self.versions.legs().find(|leg| leg.items.iter().any(|it| it.range() == item.range))
    }

    /// What is left of a scalar without its version. `None` if it has none.
    fn around_version(&self, scalar: &Value) -> Option<(&'a str, &'a str)> {
        let is_whole = |range: Range| range == scalar.range;
        let is_list = |leg: &Leg| leg.items.iter().any(|item| is_whole(item.sequence.range));
        if self.versions.ranges.iter().copied().any(is_whole) {
            let is_plain = |it: char| it.is_ascii_digit() || " .x^~<>=|-".contains(it);
            return scalar.as_str()?.chars().all(is_plain).then_some(("", ""));
        }
        if self.versions.legs().any(is_list) {
            return Some(("", ""));
        }
        let of_legs = self.versions.legs().flat_map(|leg| leg.labels.iter().chain([&leg.version]));
        let mut all = of_legs.chain(self.versions.conditions.iter().map(|it| &it.version));
        let Written { range, form, .. } = all.find(|it| scalar.range.contains(it.range))?;
        let around = |start, end| Range::new(start, end).of(self.text).trim_matches(['"', '\'']);
        Some(match (form, range.of(self.text).split_once(':')) {
            (Form::Image, Some(("circleci/node", _))) => ("cimg/node", ":"),
            (Form::Image, Some((repository, _))) => (repository, ":"),
            _ => (around(scalar.range.start, range.start), around(range.end, scalar.range.end)),
        })
    }
}

/// In these, `holder` is the new object that has the values under one of its keys.
impl Sides<'_> {
    fn are_alike(&self, old: &Value, new: &Value, holder: Range) -> bool {
        let is_null = new.to_json().is_some_and(|it| it.is_null());
        if old.is_object() {
            return (new.is_object() || is_null) && self.have_alike_properties(old, new);
        }
        if old.is_array() {
            return new.is_array() && self.have_alike_items(&old.items(), &new.items(), holder);
        }
        let around = self.old.around_version(old);
        !new.is_object()
            && !new.is_array()
            && old.is_known() == new.is_known()
            && (self.are_equal(old, new)
                || (around.is_some() && around == self.new.around_version(new)))
    }

    /// By their text too, since `on` and `"on"` are one value to some parsers only.
    fn are_equal(&self, old: &Value, new: &Value) -> bool {
        let strings = |value| Value::strings(value).into_iter().map(|(text, _)| text);
        old.range.of(self.old.text) == new.range.of(self.new.text)
            && old.to_json() == new.to_json()
            && strings(old).eq(strings(new))
    }

    fn have_alike_properties(&self, old: &Value, new: &Value) -> bool {
        // A key that is itself a collection, or a merge of what is not known, has no name to go by.
        if [old, new].iter().any(|it| !it.get("\0").is_absent()) {
            return self.are_equal(old, new);
        }
        let mut rest = new.properties().into_iter().peekable();
        let is_accounted_for = |Property { key, value, .. }: Property<'_>| match rest
            .next_if(|it| self.are_equal(key, it.key))
        {
            Some(twin) => self.are_alike(value, twin.value, new.range),
            None => {
                let items = value.items();
                let is_optional =
                    |item: &&Value| self.is_optional(item) && self.may_go(item, new.range);
                value.is_array() && !items.is_empty() && items.iter().all(is_optional)
            }
        };
        old.properties().into_iter().all(is_accounted_for) && rest.next().is_none()
    }

    fn have_alike_items(&self, old: &[&Value], new: &[&Value], holder: Range) -> bool {
        let mut rest = old;
        for item in new {
            // An item's twin lies no further than the first that has to stay.
            let reach =
                rest.iter().position(|it| !self.may_go(it, holder)).map_or(rest.len(), |at| at + 1);
            let near = &rest[..reach];
            let is_twin = |it: &&Value| self.are_alike(it, item, holder);
            match near
                .iter()
                .position(|it| self.are_equal(it, item))
                .or_else(|| near.iter().position(is_twin))
            {
                Some(index) if is_twin(&rest[index]) => rest = &rest[index + 1..],
                _ if self.is_new_version(item, old) => {}
                _ => return false,
            }
        }
        let keeps_a_job = !new.is_empty() || old.iter().all(|it| self.is_optional(it));
        keeps_a_job && rest.iter().all(|item| self.may_go(item, holder))
    }

    /// An entry goes only with its version, or else a job would lose more than that.
    fn may_go(&self, item: &Value, holder: Range) -> bool {
        self.old.leg_of(item).is_some_and(|leg| {
            let mut left = self.new.versions.legs().filter(|it| holder.contains(it.version.range));
            !left.any(|it| it.version.release == leg.version.release)
        })
    }

    fn is_optional(&self, item: &Value) -> bool {
        let optional = self.old.versions.lists.iter().filter(|list| list.may_end_empty);
        optional
            .flat_map(|list| &list.legs)
            .flat_map(|leg| &leg.items)
            .any(|it| it.range() == item.range)
    }

    /// A bare version may join a list of its like.
    fn is_new_version(&self, item: &Value, old: &[&Value]) -> bool {
        let is_bare = |side: &Side<'_>, it: &Value| {
            !it.is_object()
                && side.leg_of(it).is_some()
                && side.around_version(it) == Some(("", ""))
        };
        is_bare(&self.new, item) && old.iter().any(|it| is_bare(&self.old, it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::path;

    const WORKFLOW: &str = "\
on: push
jobs:
  test:
    container: node:16
    strategy:
      matrix:
        node: [14, 16, 20]
        mongo: [4, 5]
        include:
          - { node: 14, flags: --old }
          - { node: 20, lint: true }
        exclude:
          - { node: 16, mongo: 5 }
    steps:
      - uses: actions/setup-node@v4
        with: { node-version: '16.x' }
      - run: sleep 16 # wait
      - { run: npm run lint, if: matrix.node == 16 }
  shared:
    uses: a/b/.github/workflows/node.yml@v1
    with: { version: '14, 16, 20', range: '>= 10' }
";

    fn passes(edits: &[(&str, &str)]) -> bool {
        let edit = |text: String, (old, new): &(&str, &str)| {
            assert!(text.contains(old), "{old}");
            text.replacen(old, new, 1)
        };
        let after = edits.iter().fold(WORKFLOW.to_owned(), edit);
        differs_only_in_node_versions(&path(".github/workflows/ci.yml"), WORKFLOW, &after)
    }

    #[test]
    fn versions_may_change() {
        assert!(passes(&[("node:16", "node:20-alpine"), ("'16.x'", "20"), ("== 16", "== 20")]));
        assert!(passes(&[("16, 20]", "16, 20, 22]")]));
        assert!(passes(&[("'14, 16, 20'", "'20'"), (">= 10", "^20.19 || >=22.12")]));
        assert!(passes(&[
            ("14, 16, 20]", "20]"),
            ("          - { node: 14, flags: --old }\n", ""),
            ("        exclude:\n          - { node: 16, mongo: 5 }\n", ""),
        ]));
    }

    #[test]
    fn nothing_else_may() {
        for edit in [
            ("sleep 16", "sleep 20"),
            ("[4, 5]", "[5]"),
            ("@v4", "@v5"),
            ("== 16", "== 20 || true"),
            ("on: push", "'on': push"),
            ("node:16", "bitnami/node:20"),
            ("node:16", "example.com/node:20"),
            ("'16.x'", "'20; id'"),
            ("'16.x'", "!!str 20"),
            ("[14, 16, 20]", "[]"),
            ("[14, 16, 20]", "[20, main]"),
            ("        node: [14, 16, 20]\n", ""),
            ("          - { node: 20, lint: true }\n", ""),
            ("14, flags: --old", "22, flags: --new"),
            ("'14, 16, 20'", "'20, $(id)'"),
            (">= 10", "$(id)"),
            ("      - run: sleep 16 # wait\n", ""),
            ("# wait", "# wait\u{2028}      - id"),
            ("on: push\n", "on: push\n---\n"),
        ] {
            assert!(!passes(&[edit]), "{edit:?}");
        }
    }

    #[test]
    fn other_files_are_not_compared() {
        let differs = |file| differs_only_in_node_versions(&path(file), "node: 16\n", "node: 20\n");
        assert!(differs(".travis.yml"));
        assert!(!differs(".github/dependabot.yml"));
    }
}
