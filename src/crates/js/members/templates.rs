//! The places in a template that no parser here reads, where a name may be code.
//!
//! ```html
//! <h1 (click)="save()">{{ title }}</h1>    <%= cart.total() %>
//! ```

use rayon::prelude::*;
use regraft_base::edit::{Lines, Place, Range, RelPath};
use regraft_base::workspace::Workspace;

const EXTENSIONS: &str = "ejs handlebars hbs htm html jade liquid marko mdx mustache njk pug twig";
/// Each opens code, which ends with the other.
const BRACKETS: [(&str, &str); 9] = [
    ("{", "}"),
    ("<%", "%>"),
    (")=\"", "\""),
    ("]=\"", "\""),
    ("*ngIf=\"", "\""),
    ("*ngFor=\"", "\""),
    ("@if", "{"),
    ("@for", "{"),
    ("@switch", "{"),
];

#[derive(Clone, Debug)]
pub struct TemplateUse {
    pub place: Place,
    pub range: Range,
    pub is_call: bool,
}

/// Where `name` stands in `markup` as a member, a call, or between the brackets of an expression.
pub fn offsets<'a>(markup: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '-');
    markup.match_indices(name).map(|it| it.0).filter(move |at| {
        let (before, after) = (&markup[..*at], &markup[at + name.len()..]);
        let is_inside = |(open, close): &(&str, &str)| {
            before.rsplit_once(open).is_some_and(|it| !it.1.contains(close))
        };
        let is_in_style = before.rfind("<style") > before.rfind("</style");
        let is_code =
            before.ends_with('.') || after.starts_with('(') || BRACKETS.iter().any(is_inside);
        !before.ends_with(is_word) && !after.starts_with(is_word) && is_code && !is_in_style
    })
}

pub fn in_templates(workspace: &Workspace, name: &str) -> Vec<TemplateUse> {
    let is_template = |path: &&RelPath| EXTENSIONS.split(' ').any(|it| it == path.extension());
    let in_file = |path: &RelPath| {
        let text = workspace.read_whole(path).unwrap_or_default();
        let lines = std::cell::LazyCell::new(|| Lines::new(text));
        let found = offsets(text, name).map(|at| TemplateUse {
            place: Place { file: path.clone(), position: lines.position(at as u32) },
            range: Range::new(at as u32, (at + name.len()) as u32),
            is_call: text[at + name.len()..].starts_with('('),
        });
        found.collect::<Vec<_>>()
    };
    Vec::from_iter(workspace.files().filter(is_template))
        .into_par_iter()
        .flat_map_iter(in_file)
        .collect()
}
