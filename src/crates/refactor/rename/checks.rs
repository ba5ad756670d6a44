//! The reasons to refuse a rename.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use regraft_base::edit::{Place, Range};
use regraft_base::error::Result;
use regraft_js::symbols::SymbolError;
use regraft_js::symbols::blind_spots::{dynamic_use, global_uses, place_of};
use regraft_js::symbols::exposure::Exposure;
use regraft_js::symbols::files::{FileId, find_word};
use regraft_js::symbols::index::*;
use regraft_js::symbols::is_html_tag;
use regraft_js::symbols::linker::{Node, Object};
use regraft_js::symbols::search::Occurrence;
use regraft_js::syntax::names::{is_binding_name, is_identifier_name};

use super::Rename;
use crate::rename::RenameError;

type Check = Result<()>;

const COMMONJS_NAMES: [&str; 5] = ["require", "module", "exports", "__dirname", "__filename"];
/// A type of such a name cannot be declared, or cannot be referred to.
const TYPE_KEYWORDS: &str =
    "any bigint boolean infer keyof never number object readonly string symbol unique unknown";
const FUNCTION_PROPERTIES: [&str; 5] = ["arguments", "caller", "length", "name", "prototype"];

pub(super) fn check_spelling(old: &str, new: &str) -> Check {
    let reason = match new {
        _ if is_anonymous(old) => "a default export has no name to change",
        _ if new == old => "it is the name already",
        _ if !old.starts_with('#') && new.starts_with('#') => "only a private member has a `#`",
        _ if !is_identifier_name(new.strip_prefix('#').unwrap_or(new)) => "it is not an identifier",
        "#constructor" => "it is a reserved word",
        "default" | "__proto__" => "it has a meaning of its own as a key",
        _ => return Ok(()),
    };
    Err(RenameError::BadName { name: new.to_owned(), reason }.into())
}

impl Rename<'_> {
    pub(super) fn check(&mut self) -> Check {
        let mut bindings: BTreeMap<FileId, Vec<SymbolId>> = BTreeMap::new();
        for node in self.extent.nodes.clone() {
            if let Node::Binding(file, symbol) = node {
                self.check_binding(file, symbol)?;
                bindings.entry(file).or_default().push(symbol);
            }
        }
        self.check_is_own()?;
        bindings.iter().try_for_each(|(file, symbols)| self.check_scopes(*file, symbols))?;
        for (file, symbols) in &bindings {
            self.check_mock_factories(*file, symbols)?;
            self.check_field_initializers(*file, symbols)?;
        }
        self.extent.exposures.iter().try_for_each(|exposure| self.check_conventions(exposure))?;
        self.extent.exposures.iter().try_for_each(|exposure| self.check_passed_on(exposure))?;
        self.extent.exposures.iter().try_for_each(|exposure| self.check_export(exposure))?;
        self.check_added_members()?;
        self.check_unparsed()?;
        self.check_globals()
    }

    fn bad_name(&self, reason: &'static str) -> Check {
        Err(RenameError::BadName { name: self.new.to_string(), reason }.into())
    }

    fn collision(&self, place: Place) -> Check {
        Err(RenameError::Collision { name: self.new.to_string(), place }.into())
    }

    fn check_binding(&mut self, file: FileId, symbol: SymbolId) -> Check {
        let (linker, name) = (self.search.linker, self.old.to_string());
        let index = linker.files.index(file);
        if !self.new.starts_with('#') && !is_binding_name(&self.new) {
            return self.bad_name("it is a reserved word");
        }
        for (_, declared) in index.scopes.merged(symbol) {
            let is_keyword = || TYPE_KEYWORDS.split(' ').any(|word| self.new == word);
            let is_typed = linker.files.language(file).is_typescript();
            if is_typed && declared.kind.meaning().meets(Meaning::TYPE) && is_keyword() {
                return self.bad_name("it is a keyword in a type");
            }
            let is_wrapped = declared.scope == ScopeId::TOP && !index.has_module_syntax;
            if is_wrapped && COMMONJS_NAMES.contains(&&*self.new) {
                return self.bad_name("CommonJS declares it in every file");
            }
            if declared.kind == SymbolKind::ParameterProperty {
                let place = linker.files.place(file, index[declared.declaration].range);
                return Err(SymbolError::Member { name, place }.into());
            }
        }
        if let Some((construct, place)) = dynamic_use(&self.search, file, symbol) {
            return Err(RenameError::DynamicScope { name, construct, place }.into());
        }
        if let Some(at) = global_uses(&mut self.search, file, symbol).first() {
            let reason =
                format!("{} may be a script that makes it a global", linker.files.path(file));
            return Err(RenameError::Uncertain {
                name,
                place: place_of(&self.search, *at),
                reason,
            }
            .into());
        }
        for at in self.search.occurrences(&Node::Binding(file, symbol)) {
            let place = || place_of(&self.search, at);
            let export = self.search.welded_export(at).map(|export| linker.node(file, export));
            if export.is_some_and(|node| node.is_none_or(|it| !self.extent.nodes.contains(&it))) {
                return Err(SymbolError::DefinedElsewhere { name, place: place() }.into());
            }
            self.check_jsx(at)?;
        }
        Ok(())
    }

    fn check_jsx(&self, at: Occurrence) -> Check {
        let place = || place_of(&self.search, at);
        match self.search.name(at).form {
            Form::Factory => {
                Err(RenameError::JsxFactory { name: self.old.to_string(), place: place() }.into())
            }
            Form::Tag if is_html_tag(&self.new) => {
                Err(RenameError::LowerCaseTag { name: self.new.to_string(), place: place() }.into())
            }
            _ => Ok(()),
        }
    }

    /// `declare const a` and a global describe what something else defines, under the old name.
    fn check_is_own(&mut self) -> Check {
        let files = &self.search.linker.files;
        let (mut described, mut is_defined) = (None, false);
        for node in &self.extent.nodes {
            match node {
                Node::Binding(file, root) => {
                    let index = files.index(*file);
                    for (_, symbol) in index.scopes.merged(*root) {
                        let at = Occurrence { file: *file, name: symbol.declaration };
                        let is_value = matches!(
                            symbol.kind,
                            SymbolKind::Variable | SymbolKind::Function | SymbolKind::Class
                        );
                        if symbol.is_ambient && self.search.is_global(*file, *root) {
                            return self.defined_elsewhere(at);
                        }
                        described = described.or((symbol.is_ambient && is_value).then_some(at));
                        is_defined |=
                            !symbol.is_ambient && index[at.name].role == Role::Declaration;
                    }
                }
                Node::Member(container, text) => {
                    let mut definitions = self.search.linker.definitions(*container, text);
                    is_defined |= definitions.any(|(file, ..)| files.index(file).uses_commonjs);
                }
                Node::Global(_) if self.extent.nodes.len() == 1 => {
                    described = self.search.occurrences(node).first().copied();
                }
                Node::Global(_) => {}
            }
        }
        match described {
            Some(at) if !is_defined => self.defined_elsewhere(at),
            _ => Ok(()),
        }
    }

    fn defined_elsewhere(&self, at: Occurrence) -> Check {
        let place = place_of(&self.search, at);
        Err(SymbolError::DefinedElsewhere { name: self.old.to_string(), place }.into())
    }

    /// Every name in the file has to mean afterwards what it means now.
    fn check_scopes(&self, file: FileId, renamed: &[SymbolId]) -> Check {
        let files = &self.search.linker.files;
        let index = files.index(file);
        let declared_at =
            |symbol: SymbolId| files.place(file, index[index.scopes[symbol].declaration].range);
        for (symbol, _) in renamed.iter().flat_map(|root| index.scopes.merged(*root)) {
            if let Some(rival) = index.scopes.rivals(symbol, &self.new).next() {
                return self.collision(declared_at(rival));
            }
        }
        // In `function f(a) { let b }`, `a` is a rival of `b` but not `b` of `a`, so ask both ways.
        for (other, declared) in index.scopes.symbols() {
            let is_renamed = |it| renamed.contains(&index.scopes.root(it));
            if index[declared.declaration].text == self.new
                && index.scopes.rivals(other, &self.old).any(is_renamed)
            {
                return self.collision(declared_at(other));
            }
        }
        let after = index.scopes.renamed(renamed, &self.old, &self.new);
        let is_renamed = |name: &Name| name.symbol().is_some_and(|it| renamed.contains(&it));
        let moving = index.spelt(&self.old).filter(|(_, name)| is_renamed(name));
        for (_, name) in moving.chain(index.spelt(&self.new)) {
            let Target::Lexical { scope, meaning, symbol } = name.target else { continue };
            // A captured `{@link a}` breaks nothing, and nor does any JSDoc in TypeScript.
            let is_prose = meaning == Meaning::ANY || files.language(file).is_typescript();
            let mut found = after.resolve(scope, &self.new, meaning).map(|it| after.root(it));
            let Some(captor) = found.find(|it| Some(*it) != symbol) else { continue };
            if name.role == Role::Doc && is_prose {
                continue;
            }
            if !is_renamed(name) && !renamed.contains(&captor) {
                continue;
            }
            if name.role == Role::Declaration {
                return self.collision(if is_renamed(name) {
                    declared_at(captor)
                } else {
                    files.place(file, name.range)
                });
            }
            let captor = match is_renamed(name) {
                true => format!("the {:?} declared at {}", &*self.new, declared_at(captor)),
                false => "the renamed symbol".to_owned(),
            };
            let place = files.place(file, name.range);
            return Err(RenameError::Capture { name: name.text.to_string(), place, captor }.into());
        }
        Ok(())
    }

    /// The new name has to be free, and harmless, in every module that will export it.
    fn check_export(&self, exposure: &Exposure) -> Check {
        let linker = self.search.linker;
        for container in &exposure.containers {
            let definer = linker.definer(*container, &self.new);
            let taken = definer.and_then(|it| linker.definitions(it, &self.new).next());
            if let Some((file, name, _)) = taken {
                return self.collision(place_of(&self.search, Occurrence { file, name }));
            }
        }
        let (index, owner) = (linker.files.index(exposure.definer.file), exposure.definer.owner);
        let is_callable = |kind| matches!(kind, SymbolKind::Function | SymbolKind::Class);
        let may_be_function = match owner {
            Some(symbol) => index.scopes.merged(symbol).any(|(_, it)| is_callable(it.kind)),
            None => index.members.contains_key(&(None, MAIN.into())),
        };
        if may_be_function && FUNCTION_PROPERTIES.contains(&&*self.new) {
            return self.bad_name("every function has a property of that name");
        }
        if self.new == "then" && owner.is_none() {
            return self.bad_name("`await import()` would take the module for a promise");
        }
        Ok(())
    }

    /// Another file may have taken the new name, with `require('./a').name = 1`.
    fn check_added_members(&mut self) -> Check {
        if self.extent.exposures.is_empty() {
            return Ok(());
        }
        for at in self.search.loose(&self.new) {
            if let Target::Member(object) = self.search.name(at).target
                && let Object::Container(container) = self.search.linker.object(at.file, object)
                && self.search.name(at).role == Role::Write
                && self.extent.exposures.iter().any(|it| it.containers.contains(&container))
            {
                return self.collision(place_of(&self.search, at));
            }
        }
        Ok(())
    }

    /// A file that does not parse cannot follow, and would lose what it imports.
    fn check_unparsed(&self) -> Check {
        let files = &self.search.linker.files;
        let word_in = |file| find_word(&Finder::new(&*self.old), files.text(file));
        let mut holding = files.unparsed().filter(|(file, _)| word_in(*file).is_some()).peekable();
        if holding.peek().is_none() {
            return Ok(());
        }
        let containers = self.extent.exposures.iter().flat_map(|it| &it.containers);
        let importers =
            files.importing(&containers.map(|it| files.path(it.file)).collect(), |_| true);
        let Some((file, error)) = holding.find(|(file, _)| importers.contains(file)) else {
            return Ok(());
        };
        let place = files.place(file, Range::empty(error.offset));
        Err(RenameError::Unparsed {
            name: self.old.to_string(),
            place,
            reason: error.message.clone(),
        }
        .into())
    }

    /// A global shares its scope with every other file.
    fn check_globals(&mut self) -> Check {
        let global = Node::Global(self.old.clone());
        if !self.extent.nodes.contains(&global) {
            return Ok(());
        }
        let files = &self.search.linker.files;
        if let Some((file, symbol)) = self.search.declared_globally(&self.new).first() {
            let name = files.index(*file).scopes[*symbol].declaration;
            return self.collision(place_of(&self.search, Occurrence { file: *file, name }));
        }
        if let Some(at) = self.search.occurrences(&Node::Global(self.new.clone())).first() {
            return self.collision(place_of(&self.search, *at));
        }
        for at in self.search.occurrences(&global) {
            self.check_jsx(at)?;
            let index = files.index(at.file);
            if let Target::Lexical { scope, meaning, .. } = index[at.name].target
                && let Some(captor) = index.scopes.resolve(scope, &self.new, meaning).next()
            {
                let name = index.scopes[captor].declaration;
                return self.collision(place_of(&self.search, Occurrence { name, ..at }));
            }
        }
        Ok(())
    }
}
