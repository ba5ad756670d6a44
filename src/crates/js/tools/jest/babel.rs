//! What babel-jest does with `import` and `export`, given the project's Babel settings.
//!
//! ```js
//! presets: ['@babel/preset-env']                            // asks Jest which format it wants
//! presets: [['@babel/preset-env', { modules: 'commonjs' }]] // does not ask
//! ```

use regraft_base::edit::RelPath;

use super::settings::{Settings, files_inside};
use crate::config::{Config, Value};
use crate::project::{Package, Project};

/// These leave `import` and `export` alone.
const NEUTRAL_PRESETS: [&str; 5] = ["current-node-syntax", "flow", "jest", "react", "typescript"];

/// A plugin with one of these in its name changes what a module loads or exports.
const MEDDLING_PLUGINS: [&str; 5] =
    ["add-module-exports", "dynamic-import-node", "module-resolver", "modules-", "rewire"];

#[derive(Clone, Copy, Debug, Default)]
pub struct Babel {
    pub modules: Modules,
    pub reads_typescript: bool,
    compiles_dynamic_import: bool,
    compiles_import_meta: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modules {
    #[default]
    Kept,
    /// They are compiled to CommonJS unless Jest runs the file as an ES module.
    CompiledOnDemand,
    Compiled,
}

/// Each compiles one part of an ES module to CommonJS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Commonjs,
    DynamicImport,
    ImportMeta,
}

impl Plugin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Commonjs => "@babel/plugin-transform-modules-commonjs",
            Self::DynamicImport => "@babel/plugin-transform-dynamic-import",
            Self::ImportMeta => "babel-plugin-transform-import-meta",
        }
    }

    /// With the versions that suit Babel 7, which every Jest since 24 has.
    pub fn spec(self) -> String {
        format!("{}@{}", self.name(), if self == Self::ImportMeta { "^2.3" } else { "7" })
    }
}

impl Babel {
    /// Fails with the reason why that cannot be told.
    pub(super) fn of(
        project: &Project,
        package: &Package,
        settings: &Settings,
    ) -> Result<Self, String> {
        let workspace = project.view().base();
        let mut babel = Self::default();
        let all = files_inside(workspace, &package.folder).filter(|it| has_settings(project, it));
        let is_own =
            |path: &&RelPath| project.package(project.owner_of(path)).folder == package.folder;
        let (mut paths, inner): (Vec<_>, Vec<_>) = all.partition(is_own);
        // Babel reads those of an inner package only if that is a root of its own.
        let adds_roots = |path: &&RelPath| {
            workspace.read(path).is_ok_and(|it| it.content.contains("babelrcRoots"))
        };
        if settings.values("projects").next().is_some() || paths.iter().any(adds_roots) {
            paths.extend(inner);
        }
        for path in paths {
            let config = Config::read(workspace, path)
                .map_err(|error| format!("{path} cannot be read: {error}"))?;
            let key: &[_] = if path.file_name() == "package.json" { &["babel"] } else { &[] };
            for options in config.root.possible(key) {
                let unknown =
                    |part| format!("{path} has {part}, whose effect on modules is not known");
                babel.add_options(options).map_err(unknown)?;
            }
        }
        // `transform: { '\\.js$': ['babel-jest', { presets }] }`
        for property in settings.values("transform").flat_map(Value::properties) {
            if let [name, options] = property.value.items()[..]
                && name.as_str() == Some("babel-jest")
            {
                let unknown =
                    |part| format!("it gives Babel {part}, whose effect on modules is not known");
                babel.add_options(options).map_err(unknown)?;
            }
        }
        Ok(babel)
    }

    /// Whether it does the work of that plugin, when Jest asks for CommonJS.
    pub fn does(self, plugin: Plugin) -> bool {
        match plugin {
            Plugin::Commonjs => self.modules != Modules::Kept,
            Plugin::DynamicImport => self.compiles_dynamic_import,
            Plugin::ImportMeta => self.compiles_import_meta,
        }
    }

    fn add_options(&mut self, options: &Value) -> Result<(), String> {
        if ["extends", "configFile"].iter().any(|key| options.get(key).as_str().is_some()) {
            return Err("settings from another file".into());
        }
        let for_tests = options.possible(&["env", "test"]);
        let overrides = options.possible(&["overrides"]).into_iter().flat_map(Value::items);
        for scope in [options].into_iter().chain(for_tests).chain(overrides) {
            let listed = |key| scope.possible(&[key]).into_iter().flat_map(Value::items);
            // `isTest && 'plugin'` may be `false`.
            let entries = |key| listed(key).filter(|it| it.as_bool().is_none());
            entries("presets").try_for_each(|preset| self.add_preset(preset))?;
            entries("plugins").try_for_each(|plugin| self.add_plugin(name_of(plugin)?))?;
        }
        Ok(())
    }

    fn add_preset(&mut self, preset: &Value) -> Result<(), String> {
        let name = name_of(preset)?;
        let short = name.trim_start_matches("@babel/").trim_start_matches("babel-");
        self.reads_typescript |= name.ends_with("typescript");
        match short.trim_start_matches("preset-") {
            "env" => {}
            short if NEUTRAL_PRESETS.contains(&short) => return Ok(()),
            _ => return Err(format!("the preset {name}")),
        }
        let options = preset.items().get(1).copied();
        let formats = options.map(|it| it.possible(&["modules"])).unwrap_or_default();
        let each = formats.into_iter().map(|format| match (format.as_str(), format.as_bool()) {
            (Some("auto"), _) => Ok(Modules::CompiledOnDemand),
            (Some("commonjs" | "cjs"), _) => Ok(Modules::Compiled),
            (_, Some(false)) => Ok(Modules::Kept),
            _ => Err("a `modules` option".to_owned()),
        });
        let each: Vec<_> = each.collect::<Result<_, _>>()?;
        let modules = each.into_iter().max().unwrap_or(Modules::CompiledOnDemand);
        self.modules = self.modules.max(modules);
        self.compiles_dynamic_import |= modules != Modules::Kept;
        Ok(())
    }

    fn add_plugin(&mut self, name: &str) -> Result<(), String> {
        if name.ends_with("modules-commonjs") {
            self.modules = Modules::Compiled;
        } else if MEDDLING_PLUGINS.iter().any(|part| name.contains(part)) {
            return Err(format!("the plugin {name}"));
        }
        self.reads_typescript |= name.ends_with("transform-typescript");
        self.compiles_dynamic_import |= name.ends_with("transform-dynamic-import");
        self.compiles_import_meta |= name.ends_with("transform-import-meta");
        Ok(())
    }
}

fn has_settings(project: &Project, path: &RelPath) -> bool {
    match path.file_name() {
        "package.json" => project
            .package_at(&path.parent())
            .is_some_and(|id| project.package(id).manifest.get("babel").is_some()),
        name => name.starts_with(".babelrc") || path.stem() == "babel.config",
    }
}

/// Of `'name'`, `['name', options]` or `require.resolve('name')`.
fn name_of(entry: &Value) -> Result<&str, String> {
    entry.strings().first().map(|(name, _)| *name).ok_or_else(|| "computed settings".to_owned())
}
