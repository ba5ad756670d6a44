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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Modules {
    Kept,
    /// They are compiled to CommonJS unless Jest runs the file as an ES module.
    CompiledOnDemand,
    Compiled,
}

impl Modules {
    /// Fails with the reason why that cannot be told.
    pub(super) fn of(
        project: &Project,
        package: &Package,
        settings: &Settings,
    ) -> Result<Self, String> {
        let workspace = project.view().base();
        let mut modules = Self::Kept;
        for path in files_inside(workspace, &package.folder).filter(|it| has_settings(project, it))
        {
            let config = Config::read(workspace, path)
                .map_err(|error| format!("{path} cannot be read: {error}"))?;
            let key: &[_] = if path.file_name() == "package.json" { &["babel"] } else { &[] };
            for options in config.root.possible(key) {
                let own = Self::under(options).map_err(|part| {
                    format!("{path} has {part}, whose effect on modules is not known")
                })?;
                modules = modules.max(own);
            }
        }
        // `transform: { '\\.js$': ['babel-jest', { presets }] }`
        let transforms = settings.values("transform").flat_map(Value::properties);
        let babels = transforms
            .map(|it| it.value.items())
            .filter(|items| items.first().and_then(|name| name.as_str()) == Some("babel-jest"));
        for options in babels.filter_map(|items| items.get(1).copied()) {
            let own = Self::under(options).map_err(|part| {
                format!("it gives Babel {part}, whose effect on modules is not known")
            })?;
            modules = modules.max(own);
        }
        Ok(modules)
    }

    fn under(options: &Value) -> Result<Self, String> {
        if ["extends", "configFile"].iter().any(|key| options.get(key).as_str().is_some()) {
            return Err("settings from another file".into());
        }
        let for_tests = options.possible(&["env", "test"]);
        let overrides = options.possible(&["overrides"]).into_iter().flat_map(Value::items);
        let mut modules = Self::Kept;
        for scope in [options].into_iter().chain(for_tests).chain(overrides) {
            let listed = |key| scope.possible(&[key]).into_iter().flat_map(Value::items);
            // `isTest && 'plugin'` may be `false`.
            let entries = |key| listed(key).filter(|it| it.as_bool().is_none());
            for preset in entries("presets") {
                modules = modules.max(Self::of_preset(preset)?);
            }
            for plugin in entries("plugins") {
                modules = modules.max(Self::of_plugin(name_of(plugin)?)?);
            }
        }
        Ok(modules)
    }

    fn of_preset(preset: &Value) -> Result<Self, String> {
        let name = name_of(preset)?;
        let short = name.trim_start_matches("@babel/").trim_start_matches("babel-");
        match short.trim_start_matches("preset-") {
            "env" => {}
            short if NEUTRAL_PRESETS.contains(&short) => return Ok(Self::Kept),
            _ => return Err(format!("the preset {name}")),
        }
        let options = preset.items().get(1).copied();
        let formats = options.map(|it| it.possible(&["modules"])).unwrap_or_default();
        let each = formats.into_iter().map(|format| match (format.as_str(), format.as_bool()) {
            (Some("auto"), _) => Ok(Self::CompiledOnDemand),
            (Some("commonjs" | "cjs"), _) => Ok(Self::Compiled),
            (_, Some(false)) => Ok(Self::Kept),
            _ => Err("a `modules` option".to_owned()),
        });
        let each: Vec<_> = each.collect::<Result<_, _>>()?;
        Ok(each.into_iter().max().unwrap_or(Self::CompiledOnDemand))
    }

    fn of_plugin(name: &str) -> Result<Self, String> {
        if name.ends_with("modules-commonjs") {
            Ok(Self::Compiled)
        } else if MEDDLING_PLUGINS.iter().any(|part| name.contains(part)) {
            Err(format!("the plugin {name}"))
        } else {
            Ok(Self::Kept)
        }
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
