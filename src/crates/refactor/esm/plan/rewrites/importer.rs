//! One import, with all that reads it: Node, a compiler, the type checker, and a test's stubs.
//!
//! ```ts
//! import type { Handler } from 'kit/handler';   // 'kit/handler.js', which only the checker reads
//! ```

use std::sync::Arc;

use regraft_base::edit::Code;
use regraft_js::facts::{Import, ImportedName, Position, Site, SiteId, SiteKind};
use regraft_js::graph::{Declarations, Export, Graph, Interface, Mock, Module, ModuleId, Target};
use regraft_js::project::{Tsconfig, TypeRules, is_relative, package_name};
use regraft_js::syntax::Language;
use regraft_js::tools::builds::Interop;

use super::setting::Setting;
use super::{Binding, Source};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::links::{Link, NEEDS_REQUIRE, Provider, candidates};

/// The first TypeScript with import attributes.
pub(super) const IMPORT_ATTRIBUTES: (u32, u32) = (5, 3);
/// The first that insists on one for JSON.
const CHECKS_JSON_IMPORTS: (u32, u32) = (5, 7);

pub(super) struct Importer<'a> {
    pub plan: &'a Plan<'a>,
    pub graph: &'a Graph,
    pub id: ModuleId,
    pub module: &'a Module,
    pub site: &'a Site,
    pub specifier: &'a str,
    /// What `require` finds.
    pub target: &'a Target,
    /// Node may load the file as an ES module.
    pub is_native: bool,
    /// Some tool goes on compiling it to CommonJS.
    pub is_compiled: bool,
    /// Its types are checked under `nodenext`.
    pub is_checked_as_module: bool,
    pub old_types: Option<Arc<Declarations>>,
    /// Those that `nodenext` finds, once there is a link.
    pub types: Option<Arc<Declarations>>,
    pub setting: &'a Setting,
}

impl<'a> Importer<'a> {
    pub fn new(plan: &'a Plan<'a>, id: ModuleId, site: SiteId, target: &'a Target) -> Self {
        let (graph, module) = (plan.graph, plan.graph.module(id));
        let site = &module.facts.sites[site];
        let setting = plan.import_setting.get_or_init(|| Setting::find(plan));
        let is_native = !plan.has(id, Constraint::OnlyCompiled);
        // A loader checks the files that no tsconfig names.
        let is_checked_by_loader = is_native && graph.compilations.having(id).next().is_none();
        let mut importer = Self {
            plan,
            graph,
            id,
            module,
            site,
            specifier: site.specifier.fixed().unwrap_or_default(),
            target,
            is_native,
            is_compiled: !plan.can_use(id, Construct::NodeInterop) || plan.survey.builds.reads(id),
            is_checked_as_module: is_checked_by_loader || setting.checked_as_modules.contains(&id),
            old_types: None,
            types: None,
            setting,
        };
        let is_package = matches!(target, Target::Foreign(_) | Target::Missing)
            && !is_relative(importer.specifier)
            && !importer.is_json();
        if is_package && module.language.is_typescript() {
            let mut rules = [TypeRules::Node10, TypeRules::Require].into_iter();
            importer.old_types = rules.find_map(|it| importer.declarations(importer.specifier, it));
        }
        importer
    }

    pub fn declarations(&self, specifier: &str, rules: TypeRules) -> Option<Arc<Declarations>> {
        let file = self.graph.view().absolute(self.module.path.as_str());
        self.graph.declarations(&file, specifier, rules)
    }

    /// The link that suits Node, if Node gets to see the import, and the type checker.
    pub fn link(&mut self, linked: Result<Link, Remark>) -> Result<Link, Remark> {
        let link = match linked {
            Err(why) if self.is_native && self.loads() && !self.is_json() => return Err(why),
            Err(why) if self.node_loads_json() => return Err(why),
            Err(_) => self.link_as_written(),
            Ok(link) => link,
        };
        if self.node_loads_json() && !self.has_attributes() {
            let reason = "TypeScript before 5.3 cannot import JSON in an ES module.";
            return Err(self.remark(&NEEDS_REQUIRE, reason));
        }
        let Some(spelled) = &link.specifier else { return Ok(link) };
        if self.loses_ambient_types(spelled) {
            let reason = format!("{spelled:?} is not declared, as {:?} is.", self.specifier);
            return Err(self.remark(&NEEDS_REQUIRE, reason));
        }
        let Some(old) = self.old_types.as_ref().filter(|_| self.is_checked_as_module) else {
            self.types = self.old_types.clone();
            return Ok(link);
        };
        // Where nothing is loaded, any path will do that leads to the same types.
        let script = old.path.with_extension("").with_extension("js");
        let others = candidates(self.specifier, &script).chain([package_name(spelled).to_owned()]);
        let mut specifiers = [spelled.clone()].into_iter().chain(others.filter(|_| !self.loads()));
        let found = specifiers.find_map(|specifier| {
            let types = self.declarations(&specifier, TypeRules::Import)?;
            self.has_all_types(&types, specifier == *spelled).then_some((specifier, types))
        });
        let Some((specifier, types)) = found else {
            let reason = format!("`nodenext` finds other types for {:?}, or none.", self.specifier);
            return Err(self.remark(&NEEDS_REQUIRE, reason));
        };
        self.types = Some(types);
        Ok(Link { specifier: Some(specifier), ..link })
    }

    fn loses_ambient_types(&self, spelled: &str) -> bool {
        let root = || self.declarations(package_name(spelled), TypeRules::Node10);
        let declares = |types: &Declarations, name| types.ambient.iter().any(|it| it == name);
        spelled != self.specifier
            && self.module.language.is_typescript()
            && self.declarations(spelled, TypeRules::Node10).is_none_or(|it| !it.ambient.is_empty())
            && root().is_some_and(|it| declares(&it, self.specifier) && !declares(&it, spelled))
    }

    /// A bundler takes JSON in its own way.
    fn node_loads_json(&self) -> bool {
        let is_bundled = self.module.language.is_typescript()
            && self.plan.survey.builds.reading(self.id).any(|it| it.reader.bundles)
            && !self.graph.compilations.is_emitted(self.id);
        self.is_json() && self.is_native && self.loads() && !is_bundled
    }

    /// A bundler takes on Node's default import once the package has `"type": "module"`.
    pub fn has_node_interop(&self) -> bool {
        let mut builds = self.plan.survey.builds.reading(self.id);
        self.is_native || builds.any(|it| it.reader.interop != Interop::Babel)
    }

    pub fn link_as_written(&self) -> Link {
        let provider = match self.target {
            _ if self.is_json() => Provider::Json,
            Target::Module(own) => Provider::Own(*own),
            Target::Foreign(file) => Provider::CommonJs(file.clone()),
            _ => Provider::Default,
        };
        let is_own = matches!(self.target, Target::Module(_) | Target::Asset(_));
        Link::new((!is_own).then(|| self.specifier.to_owned()), provider)
    }

    /// Only the checker would read it, and an older one is content without.
    pub fn without_needless_attribute(&self, link: Link) -> Link {
        let typescript = &self.plan.survey.toolchain(self.id).typescript;
        let is_needless = self.module.language.is_typescript()
            && !self.node_loads_json()
            && !(self.is_checked_as_module
                && typescript.is_at_least(CHECKS_JSON_IMPORTS)
                && self.has_attributes());
        if self.is_json() && is_needless {
            Link { provider: Provider::Default, ..link }
        } else {
            link
        }
    }

    pub fn has_attributes(&self) -> bool {
        !self.module.language.is_typescript()
            || (self.plan.survey.toolchain(self.id).typescript.is_at_least(IMPORT_ATTRIBUTES)
                && self.plan.can_use(self.id, Construct::JsonImport))
    }

    fn has_all_types(&self, types: &Declarations, is_same_module: bool) -> bool {
        if self.old_types.as_ref().is_some_and(|old| old.path == types.path) {
            return true;
        }
        let has = |name: &str| types.find(name, self.graph).is_some();
        let mut names = self.names().map(|it| &it.name).peekable();
        if !is_same_module {
            return names.peek().is_some() && names.all(|it| it != "default" && has(it));
        }
        let members = self.site.usage.names.iter().filter(|_| self.whole().is_some());
        names.chain(members).all(|it| it == "default" || has(it) || self.declared(it).is_none())
    }

    pub fn remark(&self, code: &'static Code, reason: impl Into<Arc<str>>) -> Remark {
        Remark::new(code, self.site.range.start, reason)
    }

    pub fn import(&self) -> Option<&'a Import> {
        self.site.import()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a ImportedName> + use<'a> {
        self.import().into_iter().flat_map(Import::all_names)
    }

    pub fn is_import_equals(&self) -> bool {
        matches!(self.site.kind, SiteKind::ImportEquals(_))
    }

    /// The name in `import * as kit` or `import kit = require()`.
    pub fn whole(&self) -> Option<&'a ImportedName> {
        self.names().find(|name| self.is_whole(name))
    }

    pub fn is_whole(&self, name: &ImportedName) -> bool {
        name.name == "*" || self.is_import_equals()
    }

    pub fn is_json(&self) -> bool {
        match self.target {
            Target::Asset(path) => path.extension() == "json",
            Target::Foreign(file) => file.is_json(),
            _ => false,
        }
    }

    pub fn required(&self) -> Option<&'a Interface> {
        if let Target::Foreign(file) = self.target { Some(file) } else { None }
    }

    /// Whether anything is left of the import once the types are gone.
    pub fn loads(&self) -> bool {
        let has_no_names = self.names().next().is_none();
        self.site.kind.loads()
            && self.module.language != Language::Declarations
            && !self.plan.has(self.id, Constraint::AnyFormat)
            && (has_no_names
                || self.module.language == Language::JavaScript
                || self.names().any(|name| self.is_value(name)))
    }

    pub fn declared(&self, name: &str) -> Option<Export> {
        self.old_types.as_ref()?.find(name, self.graph)
    }

    fn is_marked_as_type(&self, name: &ImportedName) -> bool {
        self.import().is_some_and(|it| it.type_only)
            || (name.name != "type"
                && name.range.of(&self.module.text.content).starts_with("type "))
    }

    /// It is exported, or decorator metadata reads it, so it is a value if its declaration has one.
    fn may_be_either(&self, name: &ImportedName) -> bool {
        name.symbol.is_none()
            || name.references.iter().any(|(_, position)| *position == Position::Export)
            || (self.module.facts.typed.metadata.iter().any(|it| it.name == name.local)
                && self.plan.emits_metadata(self.id))
    }

    pub fn is_value(&self, name: &ImportedName) -> bool {
        let is_read = name.is_read();
        if self.module.language == Language::Declarations
            || self.is_marked_as_type(name)
            || !(is_read || self.may_be_either(name))
        {
            return false;
        }
        let is_set = || {
            let forms = [format!(".{} = ", name.name), format!(" {}: ", name.name)];
            let mentions = |file: &Interface, form| file.mentions(form, &self.graph.resolver);
            self.required().is_some_and(|file| forms.iter().any(|form| mentions(file, form)))
        };
        // Beside a type of `export =`, the value may have a property of that name.
        let is_assigned = self.old_types.as_ref().is_some_and(|it| it.is_assigned);
        match self.declared(&name.name) {
            _ if self.is_whole(name) => true,
            Some(declared) => declared.is_value || (is_assigned && (is_read || is_set())),
            None => {
                is_read || self.is_json() || !name.name.starts_with(char::is_uppercase) || is_set()
            }
        }
    }

    pub fn bind(&self, name: &ImportedName, source: Source) -> Binding {
        let is_value = self.is_value(name);
        let may_be_type =
            || !is_value || (name.local.starts_with(char::is_uppercase) && !self.is_json());
        let declared = self.declared(&name.name);
        let has_one_declaration =
            self.target.module().is_some() || declared.as_ref().is_some_and(|it| it.is_value);
        let is_type = name.used_as_type
            && self.module.language.is_typescript()
            && declared.map_or_else(may_be_type, |it| it.is_type);
        let may_assert = self.may_assert(name);
        Binding { may_assert, name: name.clone(), source, is_value, is_type, has_one_declaration }
    }

    /// For a name that is no value.
    pub fn source_of_type(&self, name: &ImportedName) -> Source {
        let needs_mark = self.target.module().is_none()
            && !name.is_read()
            && self.may_be_either(name)
            && !self.is_marked_as_type(name)
            && self.module.language != Language::Declarations
            && self.plan.compiles_file_by_file(self.id);
        if needs_mark { Source::MarkedAsType } else { Source::AsWritten }
    }

    /// For a name that is taken from the object.
    pub fn source_of_property(&self, name: &ImportedName) -> Source {
        let is_live = self.is_value(name) && self.may_change(&name.name) && name.can_be_replaced();
        if is_live { Source::Live } else { Source::Property }
    }

    pub fn may_change(&self, name: &str) -> bool {
        self.is_stale(name) || self.setting.compiled_stubs.has(self.specifier, name)
    }

    /// Whether, under Node, a named import would miss a change to this export.
    pub fn is_stale(&self, name: &str) -> bool {
        let is_changed = || match self.target {
            Target::Builtin(module) => {
                self.plan.constraints.patched_names.contains(&(module.clone(), name.to_owned()))
            }
            Target::Foreign(file) => file.sets_later(name, &self.graph.resolver),
            _ => false,
        };
        self.is_native && (self.is_stubbed(name) || is_changed())
    }

    pub fn is_stubbed(&self, name: &str) -> bool {
        self.setting.native_stubs.has(self.specifier, name)
    }

    /// `None` too where no test runner loads the file.
    pub fn mock(&self) -> Option<Mock> {
        if self.is_native && !self.is_compiled {
            return None;
        }
        let jest = self.plan.survey.toolchain(self.id).jest.as_ref();
        let mapped = || jest?.mapping_for(self.specifier).map(|_| Mock::default());
        self.setting.mocks.of(self.specifier).or_else(mapped)
    }

    pub fn configs(&self) -> impl Iterator<Item = &'a Tsconfig> + use<'a> {
        let compilations = &self.graph.compilations;
        compilations.of(self.id).chain(compilations.nearest(self.id))
    }

    /// Without it, `import * as` and `import()` gave the very object that `require` gives.
    pub fn had_interop(&self) -> bool {
        !self.module.language.is_typescript()
            || self.configs().all(|it| it.is_on("esModuleInterop") || is_for_node(it))
    }
}

pub fn is_for_node(config: &Tsconfig) -> bool {
    config.option("module").is_some_and(|it| it.starts_with("node"))
}
