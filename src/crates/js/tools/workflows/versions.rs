//! Finds the versions of Node that the jobs of a workflow run on.
//!
//! The services differ in their keys, and little in their shapes:
//!
//! ```yaml
//! image: node:18                     # one version
//! node_js: [16, 18]                  # a list
//! node-versions: '["16", "18"]'      # a list in a string, for a reusable workflow
//! matrix:
//!   name: [Node.js 16.x]             # labels, which go with their entries
//!   include:
//!     - { name: Node.js 16.x, node-version: 16.20 }
//! ```

use regraft_base::edit::Range;

use crate::config::{Config, Property, Value};
use crate::tools::runtimes::{Form, Written};

#[derive(Default)]
pub struct Versions {
    pub lists: Vec<List>,
    /// The strings such as `'>= 10'`, from which a reusable workflow makes a matrix.
    pub ranges: Vec<Range>,
    pub conditions: Vec<Condition>,
}

/// The version in `if: matrix.node == 18`, on a step that runs a check once for the whole matrix.
pub struct Condition {
    pub version: Written,
    pub job: Range,
}

/// The versions that one job runs on, or is kept from.
pub struct List {
    pub legs: Vec<Leg>,
    /// The job still has a version without any of these.
    pub may_end_empty: bool,
}

pub struct Leg {
    pub version: Written,
    /// The version where it is part of the leg's name.
    pub labels: Vec<Written>,
    /// All that has to go for the leg to go. Empty if it cannot.
    pub items: Vec<Item>,
    /// What it tests besides a version, such as `os: windows`. Empty for most.
    pub purpose: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub sequence: Sequence,
    pub index: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence {
    /// Where the key starts whose value it is.
    pub key: u32,
    /// The array, or the string that holds the list.
    pub range: Range,
    pub items: Vec<Range>,
}

/// In lower case, and without `-` and `_`.
const NODE_KEYS: &[&str] = &[
    "node",
    "nodejs",
    "nodever",
    "nodeversion",
    "nodeversions",
    "nodejsversion",
    "minnodeversion",
];
const PURPOSE_KEYS: &[&str] =
    &["os", "platform", "runs-on", "runner", "arch", "stage", "script", "deploy"];

impl Versions {
    pub fn of(config: &Config) -> Self {
        let mut reader =
            Reader { text: &config.text, variables: Vec::new(), found: Self::default() };
        reader.variables = reader.variables_in(&config.root, false);
        reader.read(&config.root, Place::default());
        reader.found
    }

    pub fn legs(&self) -> impl Iterator<Item = &Leg> {
        self.lists.iter().flat_map(|list| &list.legs)
    }
}

/// What the keys above a value say of it.
#[derive(Clone, Copy, Default)]
struct Place {
    /// It is the object that holds the axes, `include` and `exclude`.
    is_matrix: bool,
    /// Travis has its axis beside the matrix.
    has_axis_above: bool,
    /// In a step or a job that sets up Node, where a plain `version` is that of Node.
    is_about_node: bool,
}

struct Reader<'a> {
    text: &'a str,
    /// The other keys that hold a version, such as `v` after `node-version: ${{ matrix.v }}`.
    variables: Vec<&'a str>,
    found: Versions,
}

impl<'a> Reader<'a> {
    fn read(&mut self, value: &'a Value, place: Place) {
        if value.is_array() {
            let place = Place { is_matrix: false, ..place };
            return value.items().into_iter().for_each(|item| self.read(item, place));
        }
        let known = self.variables.len();
        if value.get("strategy").found().is_some() {
            self.variables.extend(self.variables_in(value, true));
            let steps = value.get("steps").found().map(Value::items).unwrap_or_default();
            let versions: Vec<_> = steps.iter().filter_map(|step| self.condition(step)).collect();
            let condition = |version| Condition { version, job: value.range };
            self.found.conditions.extend(versions.into_iter().map(condition));
        }
        let place = Place { is_about_node: place.is_about_node || sets_up_node(value), ..place };
        let properties = value.properties();
        let has_axis = properties.iter().any(|it| self.is_version_key(it.name, place));
        for property @ Property { name, value: inner, .. } in properties {
            let is_matrix =
                matches!(name, "matrix" | "jobs") || (place.is_matrix && name == "parameters");
            if self.read_versions(property, place) {
                continue;
            }
            if inner.is_array() && (place.is_matrix || name == "matrix") {
                let has_versions = has_axis || place.has_axis_above;
                self.read_entries(property, value, place, has_versions);
            } else {
                let is_about_node = place.is_about_node || name.starts_with("node/");
                self.read(inner, Place { is_matrix, has_axis_above: has_axis, is_about_node });
            }
        }
        self.variables.truncate(known);
    }

    /// For a property that is one version or a list of them. Says whether it is.
    fn read_versions(&mut self, Property { name, key, value }: Property<'a>, place: Place) -> bool {
        if name == "range" && place.is_about_node && value.as_str().is_some() {
            self.found.ranges.push(value.range);
            return true;
        }
        // An input or a parameter is declared with its default.
        let value = value.get("default").found().unwrap_or(value);
        let is_list =
            value.is_array() || self.unquoted(value.range).of(self.text).contains([',', '[']);
        let items = match value.is_array() {
            true => value.items().iter().map(|item| item.range).collect(),
            false if is_list => self.items_in_string(name, value, place),
            false => vec![value.range],
        };
        let sequence = Sequence { key: key.range.start, range: value.range, items };
        let leg = |(index, range): (usize, &Range)| {
            let version = self.version(name, *range, place)?;
            let items = Vec::from_iter(sequence.item(index).filter(|_| is_list));
            Some(Leg { version, labels: Vec::new(), items, purpose: String::new() })
        };
        let legs: Vec<_> = sequence.items.iter().enumerate().filter_map(leg).collect();
        let has_any = !legs.is_empty();
        self.found.lists.extend(has_any.then_some(List { legs, may_end_empty: false }));
        has_any
    }

    /// For `include`, `exclude`, or any other array of objects in `matrix`.
    fn read_entries(
        &mut self,
        list: Property<'a>,
        matrix: &'a Value,
        place: Place,
        has_axis: bool,
    ) {
        let is_exclusion = matches!(list.name, "exclude" | "allow_failures");
        let (sequence, mut legs) = (Sequence::of(list), Vec::new());
        for (index, entry) in list.value.items().into_iter().enumerate() {
            let version_in = |it: &Property<'_>| self.version(it.name, it.value.range, place);
            let version = entry.properties().iter().find_map(version_in);
            let Some(version) = version else {
                self.read(entry, Place { is_matrix: false, ..place });
                continue;
            };
            let items = Vec::from_iter(sequence.item(index));
            let mut leg = Leg { version, labels: Vec::new(), items, purpose: String::new() };
            for property in entry.properties().into_iter().filter(|_| !is_exclusion) {
                self.describe(&mut leg, property, matrix, has_axis);
            }
            legs.push(leg);
        }
        let may_end_empty = is_exclusion || (has_axis && list.name == "include");
        self.found.lists.extend((!legs.is_empty()).then_some(List { legs, may_end_empty }));
    }

    /// Adds what one property of its entry says of a leg.
    fn describe(&self, leg: &mut Leg, property: Property<'_>, matrix: &Value, has_axis: bool) {
        let Property { name, value, .. } = property;
        let written = self.unquoted(value.range).of(self.text);
        let axis = matrix.properties().into_iter().find(|it| it.name == name).map(Sequence::of);
        let in_axis = axis.and_then(|axis| {
            let is_same = |item: &Range| self.unquoted(*item).of(self.text) == written;
            axis.item(axis.items.iter().position(is_same)?)
        });
        let is_named = name == "name" && !value.range.contains(leg.version.range);
        let label = self.label(value.range, leg).filter(|_| is_named);
        leg.labels.extend(label);
        let has_purpose = match in_axis {
            Some(_) if has_axis => false,
            Some(item) if label.is_some() && !leg.items.is_empty() => {
                leg.labels.extend(self.label(item.range(), leg));
                leg.items.push(item);
                false
            }
            // Without the entry, that value of the axis would have no version.
            Some(_) => {
                leg.items.clear();
                true
            }
            None => {
                PURPOSE_KEYS.contains(&name)
                    || (is_check(name) && written == "true")
                    || (name == "env" && is_check(written))
            }
        };
        if has_purpose {
            leg.purpose += &format!("{name}: {written}\n");
        }
    }

    fn condition(&self, step: &Value) -> Option<Written> {
        let range = step.get("if").found().filter(|_| is_check(step.range.of(self.text)))?.range;
        let text = range.of(self.text);
        text.match_indices("matrix.").find_map(|(at, prefix)| {
            let (key, rest) = text[at + prefix.len()..].split_once("==")?;
            let rest = rest.trim_start_matches([' ', '\'']);
            let word = rest.split([' ', '\'', '"', ')', '}']).next()?;
            let version = Written::version(word, range.end - rest.len() as u32)?;
            self.is_version_key(key.trim(), Place::default()).then_some(version)
        })
    }

    /// The `16.x` of `Node.js 16.x`.
    fn label(&self, name: Range, leg: &Leg) -> Option<Written> {
        let name = self.unquoted(name);
        let text = name.of(self.text);
        let start = text.find(|it: char| it.is_ascii_digit())?;
        let word = text[start..].split([' ', '-', ',', ')']).next()?;
        let label = Written::version(word, name.start + start as u32)?;
        (label.release?.major == leg.version.release?.major).then_some(label)
    }

    fn version(&self, key: &str, range: Range, place: Place) -> Option<Written> {
        let range = self.unquoted(range);
        let (word, at) = (range.of(self.text), range.start);
        match key {
            _ if self.is_version_key(key, place) => Written::version(word, at)
                .or_else(|| Written::image(word, at))
                .or_else(|| Written::tag(word, at).filter(|it| it.release.is_some())),
            "image" | "container" | "name" => Written::image(word, at),
            "using" => Written::after("node", word, at, Form::ActionRuntime),
            _ => None,
        }
    }

    /// Empty unless all of them are versions.
    fn items_in_string(&self, key: &str, string: &Value, place: Place) -> Vec<Range> {
        let Range { start, end } = self.unquoted(string.range);
        let mut at = start;
        let item = |piece: &str| {
            let rest = piece.trim_start_matches([' ', '[']);
            let start = at + (piece.len() - rest.len()) as u32;
            at += piece.len() as u32 + 1;
            let range = Range::new(start, start + rest.trim_end_matches([' ', ']']).len() as u32);
            self.version(key, range, place).filter(|it| it.form == Form::Version).map(|_| range)
        };
        Range::new(start, end)
            .of(self.text)
            .split(',')
            .map(item)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    fn is_version_key(&self, key: &str, place: Place) -> bool {
        is_node_key(key)
            || self.variables.contains(&key)
            || (place.is_about_node && matches!(key, "version" | "versionSpec" | "tag"))
    }

    /// The variables that stand where a version would, either those of a matrix or all others.
    fn variables_in(&self, value: &'a Value, of_matrix: bool) -> Vec<&'a str> {
        let keys = ["node-version", "node_version", "versionSpec"];
        let versions = keys.iter().flat_map(|key| value.anywhere(key)).filter_map(Value::as_str);
        let images = value.strings().into_iter().filter_map(|(text, _)| {
            text.strip_prefix("cimg/")
                .or(text.strip_prefix("circleci/"))
                .unwrap_or(text)
                .strip_prefix("node:")
        });
        let variable = |text: &'a str| {
            let inner = text.strip_prefix(['$', '<'])?.trim_start_matches(['<', '{', '(', ' ']);
            let path = inner.split(['}', '>', ')', ' ']).next()?;
            let name = path.rsplit('.').next()?;
            let name = if path == name { name.split('-').next()? } else { name };
            (path.starts_with("matrix.") == of_matrix).then_some(name)
        };
        versions.chain(images).filter_map(variable).collect()
    }

    fn unquoted(&self, range: Range) -> Range {
        let text = range.of(self.text);
        let is_quoted = |quote| text.len() > 1 && text.starts_with(quote) && text.ends_with(quote);
        if is_quoted('"') || is_quoted('\'') {
            Range::new(range.start + 1, range.end - 1)
        } else {
            range
        }
    }
}

impl Sequence {
    fn of(Property { key, value, .. }: Property<'_>) -> Self {
        let items = value.items().iter().map(|item| item.range).collect();
        Self { key: key.range.start, range: value.range, items }
    }

    /// `None` if some item is an alias, and so is written elsewhere.
    fn item(&self, index: usize) -> Option<Item> {
        let is_plain = self.items.iter().all(|item| self.range.contains(*item))
            && self.items.is_sorted_by(|a, b| a.end <= b.start);
        is_plain.then(|| Item { sequence: self.clone(), index })
    }
}

impl Item {
    pub fn range(&self) -> Range {
        self.sequence.items[self.index]
    }
}

fn is_node_key(key: &str) -> bool {
    key.get(..3).is_some_and(|start| ["nod", "min"].iter().any(|it| start.eq_ignore_ascii_case(it)))
        && NODE_KEYS.contains(&&*key.to_ascii_lowercase().replace(['-', '_'], ""))
}

fn is_check(text: &str) -> bool {
    let text = text.to_lowercase();
    ["lint", "cover", "codecov"].iter().any(|it| text.contains(it))
}

fn sets_up_node(step: &Value) -> bool {
    let text = |key| step.get(key).as_str().unwrap_or_default();
    let workflow = text("uses").split_once(".github/workflows/").map_or("", |(_, name)| name);
    workflow.contains("node")
        || text("uses").contains("/setup-node")
        || text("name").starts_with("node/")
        || ["NodeTool@", "UseNode@"].iter().any(|task| text("task").starts_with(task))
}
