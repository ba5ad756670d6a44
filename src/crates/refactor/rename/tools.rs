//! Names that the language allows, and a compiler, a test runner or a dependency does not.

use regraft_base::error::Result;
use regraft_js::facts::builtins;
use regraft_js::graph::Interfaces;
use regraft_js::project::Resolved;
use regraft_js::symbols::exposure::Exposure;
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::index::{Name, SymbolId, Value};

use super::{Rename, RenameError};
use crate::auto_imports::is_used_bare;

/// A framework's package, a part of the paths of the files that it loads, and the exports that it reads.
const HOSTS: &[(&str, &str, &str)] = &[
    ("@sveltejs/kit", "/+", "actions config csr entries fallback load prerender ssr trailingSlash"),
    ("@sveltejs/kit", "/+server.", METHODS),
    ("@sveltejs/kit", "/hooks.", "handle handleError handleFetch init reroute transport"),
    ("@sveltejs/kit", "/params/", "match"),
    ("astro", "/pages/", "getStaticPaths partial prerender"),
    ("astro", "/pages/", METHODS),
    ("astro", "/middleware.", "onRequest"),
    ("next", "/pages/", "config getServerSideProps getStaticPaths getStaticProps reportWebVitals"),
    (
        "next",
        "/app/",
        "dynamic generateMetadata generateStaticParams metadata revalidate runtime viewport",
    ),
    ("next", "/route.", METHODS),
    ("next", "/middleware.", "config middleware"),
    ("@remix-run/react", "/routes/", ROUTE_EXPORTS),
    ("@react-router/dev", "/routes/", ROUTE_EXPORTS),
];
const METHODS: &str = "ALL DELETE GET HEAD OPTIONS PATCH POST PUT";
const ROUTE_EXPORTS: &str =
    "ErrorBoundary action clientAction clientLoader handle headers links loader meta";

impl Rename<'_> {
    pub(super) fn check_conventions(&self, exposure: &Exposure) -> Result<()> {
        let (linker, file) = (self.search.linker, exposure.definer.file);
        let (files, path) = (&linker.files, linker.files.path(file));
        let Some((_, name, _)) =
            linker.definitions(exposure.definer, &exposure.text).find(|it| it.0 == file)
        else {
            return Ok(());
        };
        let (index, rooted) = (files.index(file), format!("/{path}"));
        let is_read = |(package, part, names): &(&str, &str, &str)| {
            rooted.contains(part)
                && names.split(' ').any(|it| it == &*self.old)
                && files.project.owners_of(path).any(|it| it.manifest.depends_on(package).is_some())
        };
        // As a plugin for auto-imports generates it.
        let is_auto_imported = || {
            let declaration = format!("const {}: typeof import(", self.old);
            let importers = files.importers_of(path);
            importers
                .into_iter()
                .map(|it| files.text(it))
                .any(|it| it.contains("declare global") && it.contains(&declaration))
        };
        // Git may well ignore those declarations.
        let has_plugin = files.project.owners_of(path).any(|package| {
            ["nuxt", "nitropack", "unplugin-auto-import"]
                .iter()
                .any(|it| package.manifest.depends_on(it).is_some())
        });
        let what = match index.instance_block {
            _ if exposure.definer.owner.is_some() => return Ok(()),
            Some(block) if block.contains(index[name].range) => "a prop of its component",
            _ if HOSTS.iter().any(is_read) => "an export for a framework",
            _ if is_auto_imported() || has_plugin && is_used_bare(files, &self.old) => {
                "imported automatically"
            }
            _ => return Ok(()),
        };
        let place = files.place(file, index[name].range);
        Err(RenameError::Convention { name: self.old.to_string(), place, what }.into())
    }

    /// Jest hoists a factory above all else, and lets it use only outer names that start with `mock`.
    pub(super) fn check_mock_factories(&self, file: FileId, renamed: &[SymbolId]) -> Result<()> {
        let files = &self.search.linker.files;
        let (index, has_prefix) =
            (files.index(file), |it: &str| it.to_lowercase().starts_with("mock"));
        let factory_of =
            |name: &Name| index.mock_factories.iter().find(|it| it.contains(name.range));
        let is_from_outside = |name: &Name| {
            name.symbol().filter(|it| renamed.contains(it)).is_some_and(|symbol| {
                factory_of(name).is_some()
                    && factory_of(&index[index.scopes[symbol].declaration]).is_none()
            })
        };
        let is_needed = files.text(file).contains("jest.mock")
            && index.spelt(&self.old).any(|it| is_from_outside(it.1));
        if is_needed && has_prefix(&self.old) && !has_prefix(&self.new) {
            let reason = "a `jest.mock` factory uses it, so it has to start with `mock`";
            return Err(RenameError::BadName { name: self.new.to_string(), reason }.into());
        }
        Ok(())
    }

    /// Before ES2022, TypeScript puts a field's initializer in the constructor, and so rejects a name
    /// there that the constructor declares too.
    pub(super) fn check_field_initializers(
        &self,
        file: FileId,
        renamed: &[SymbolId],
    ) -> Result<()> {
        let files = &self.search.linker.files;
        let index = files.index(file);
        let is_renamed = |symbol: Option<SymbolId>| {
            symbol.is_some_and(|it| renamed.contains(&index.scopes.root(it)))
        };
        let initializers =
            index.field_initializers.iter().filter(|_| files.language(file).is_typescript());
        for (initializer, constructor) in initializers {
            let used = |text| {
                index
                    .spelt(text)
                    .map(|it| it.1)
                    .filter(|it| initializer.contains(it.range) && it.is_lexical())
            };
            let declared = |text| index.scopes.declared_in(*constructor, text).first().copied();
            let rival = match (declared(&self.new), declared(&self.old)) {
                (Some(rival), _) if used(&self.old).any(|it| is_renamed(it.symbol())) => {
                    Some(&index[index.scopes[rival].declaration])
                }
                (_, own) if is_renamed(own) => used(&self.new).next(),
                _ => None,
            };
            if let Some(rival) = rival {
                let place = files.place(file, rival.range);
                return Err(RenameError::Collision { name: self.new.to_string(), place }.into());
            }
        }
        Ok(())
    }

    /// A name that two `export *` give is exported by neither.
    pub(super) fn check_passed_on(&self, exposure: &Exposure) -> Result<()> {
        let (files, interfaces) = (&self.search.linker.files, Interfaces::default());
        let resolver = &files.project.resolver;
        for file in exposure.containers.iter().map(|it| it.file) {
            let index = files.index(file);
            for star in &index.stars {
                let Value::Module(request) = *star else { continue };
                let has_it = match files.target(file, request) {
                    Resolved::Builtin(module) => builtins::exports(module, &self.new, false),
                    Resolved::Foreign(path) => {
                        interfaces.of(path, resolver).names(resolver).has(&self.new)
                    }
                    Resolved::Own(_) | Resolved::Missing => false,
                };
                if has_it {
                    let place = files.place(file, index[request].range);
                    return Err(RenameError::Collision { name: self.new.to_string(), place }.into());
                }
            }
        }
        Ok(())
    }
}
