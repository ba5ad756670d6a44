//! The ways in which markup names a variable.

use regraft_base::edit::Range;

/// Vue takes these for the browser's own, whatever a script declares.
const NATIVE_TAGS: &str = "a abbr address area article aside audio b base bdi bdo blockquote body br \
    button canvas caption circle cite code col colgroup component data datalist dd defs del desc \
    details dfn dialog div dl dt ellipse em embed fieldset figcaption figure filter footer form g h1 \
    h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input ins kbd label legend li line \
    link main map mark marker mask math menu meta meter nav noscript object ol optgroup option output \
    p param path pattern picture polygon polyline pre progress q rect rp rt ruby s samp script search \
    section select set slot small source span stop strong style sub summary sup svg switch symbol \
    table tbody td template text textarea tfoot th thead time title tr track tspan u ul use var \
    video view wbr";

const VUES_OWN: &[&str] =
    &["Component", "KeepAlive", "Suspense", "Teleport", "Transition", "TransitionGroup"];

#[derive(Clone, Debug)]
pub enum Spelling {
    /// `<MyCard>`, which has to keep a capital.
    Tag,
    /// A Svelte snippet that its component gets by that name.
    Prop,
    /// `<my-card>`
    KebabTag,
    /// `v-focus` for `vFocus`
    VueDirective,
    /// `:my-title`, short for `:my-title="myTitle"`. The attribute ends at `end`.
    VueShorthand { end: u32 },
    /// `{title}` or `title={title}`, and after `bind:` or the like `value` or `value={value}`.
    Braced { key: String, whole: Range, is_directive: bool },
}

impl Spelling {
    /// The edit that gives the name at `range` another, or `None` if that cannot be spelt so.
    pub fn edit(&self, range: Range, name: &str) -> Option<(Range, String)> {
        let is_capital = |it: &str| it.starts_with(|it: char| it.is_ascii_uppercase());
        Some(match self {
            Self::Prop => return None,
            Self::Tag | Self::KebabTag if VUES_OWN.contains(&&*pascal_case(name)) => return None,
            Self::Tag => (range, is_capital(name).then(|| name.to_owned())?),
            Self::KebabTag if is_native_tag(&kebab_case(name)) => {
                return Self::Tag.edit(range, name);
            }
            Self::KebabTag => (range, kebab_case(name)),
            Self::VueDirective => (
                range,
                name.strip_prefix('v').filter(|it| is_capital(it)).map(|_| kebab_case(name))?,
            ),
            Self::VueShorthand { end } => (Range::empty(*end), format!("=\"{name}\"")),
            Self::Braced { key, whole, is_directive } => match (key == name, is_directive) {
                (true, true) => (*whole, key.clone()),
                (true, false) => (*whole, format!("{{{key}}}")),
                (false, _) => (*whole, format!("{key}={{{name}}}")),
            },
        })
    }
}

pub fn is_native_tag(name: &str) -> bool {
    NATIVE_TAGS.split_ascii_whitespace().any(|it| it == name)
}

pub fn camel_case(name: &str) -> String {
    let (first, rest) = name.split_once('-').unwrap_or((name, ""));
    first.to_owned() + &pascal_case(rest)
}

pub fn pascal_case(name: &str) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        letters
            .next()
            .map(|it| it.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
            .collect::<String>()
    };
    name.split('-').map(capitalized).collect()
}

/// As Vue has it, with a hyphen before every capital.
pub fn kebab_case(name: &str) -> String {
    let spelt = |(at, letter): (usize, char)| {
        (at > 0 && letter.is_ascii_uppercase())
            .then_some('-')
            .into_iter()
            .chain([letter.to_ascii_lowercase()])
    };
    name.char_indices().flat_map(spelt).collect()
}
