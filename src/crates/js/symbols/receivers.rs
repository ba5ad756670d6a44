//! `this.a` in a function that is exported beside `a`.
//!
//! ```js
//! exports.a = () => {};
//! exports.b = function () { this.a(); };
//! ```
//!
//! It is that export if the function is only ever called on the module, as in `lib.b()`. After
//! `Object.assign(other, lib)` it may not be.

use super::exposure::Exposure;
use super::index::{Role, Target, is_anonymous};
use super::linker::{Container, Node, Object};
use super::search::{Occurrence, Search};

/// Makes each such place an occurrence of the export, or else one of its doubtful receivers.
pub fn settle_receivers(search: &mut Search<'_>, exposures: &mut [Exposure]) {
    let linker = search.linker;
    for own in 0..exposures.len() {
        for at in search.loose(&exposures[own].text) {
            let Target::Member(object) = search.name(at).target else { continue };
            let function = linker.files.index(at.file).function_of_this(object);
            let Some(function) = function.and_then(|it| linker.node(at.file, it)) else { continue };
            let names = search.reach([function], |_, _, _| true);
            let is_beside = |node: &Node| match node {
                Node::Member(definer, text) if !is_anonymous(text) => {
                    let mut containers = exposures[own].containers.iter();
                    containers.any(|it| linker.definer(*it, text) == Some(*definer))
                }
                _ => false,
            };
            if !names.iter().any(is_beside) {
                continue;
            }
            let mut uses: Vec<_> = names.iter().flat_map(|it| search.occurrences(it)).collect();
            uses.retain(|it| !only_names_it(search, *it));
            let has_it = |container: Container| {
                let mut same = exposures.iter().filter(|it| it.text == exposures[own].text);
                same.any(|it| it.containers.contains(&container) && it.escape().is_none())
            };
            if !uses.is_empty() && uses.iter().all(|it| called_on(search, *it).is_some_and(has_it))
            {
                search.adopt(exposures[own].node(), at);
            } else {
                exposures[own].receivers.push(at);
            }
        }
    }
}

/// Whether the occurrence declares, imports or exports the function, and so neither calls it nor
/// hands it on.
fn only_names_it(search: &Search<'_>, at: Occurrence) -> bool {
    let mut links = search.linker.files.index(at.file).links.iter();
    !matches!(search.name(at).role, Role::Call | Role::Read)
        || links.any(|link| link.source == at.name)
}

fn called_on(search: &Search<'_>, at: Occurrence) -> Option<Container> {
    let name = search.name(at);
    let (Role::Call, Target::Member(object)) = (name.role, name.target) else { return None };
    match search.linker.object(at.file, object) {
        Object::Container(container) => Some(container),
        _ => None,
    }
}
