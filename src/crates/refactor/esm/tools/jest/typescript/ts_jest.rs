//! ts-jest reads a tsconfig that now says `nodenext`, and is given back the options that it had.
//!
//! ```js
//! ['ts-jest', {
//!   tsconfig: { module: 'commonjs', moduleResolution: 'node' },   // or a file that extends the one it names
//!   diagnostics: { ignoreCodes: [1343] },                         // `import.meta` is an error in CommonJS
//! }]
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::{Edits, Refusal};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::{Manifest, Tsconfig, Version, package_name};
use regraft_js::syntax::Style;
use regraft_js::tools::jest::{Compiler, Place, Transform, from_root};
use regraft_js::tools::typescript::FOLLOWS_BUNDLERS;
use serde_json::{Map, Value as Json, json};

use super::config::commonjs_options;
use super::helpers::{Helper, TS_JEST_EXTENSIONS, TS_JEST_IMPORT_META};
use super::work::Work;
use crate::esm::construct::Construct;
use crate::esm::follow_up::FollowUp;
use crate::esm::tools::hooks::ts_node::follows_package_type;

const OLDEST: Version = (26, 4);
/// From here on, a transformer is given the compiler, and not its settings.
const GIVES_COMPILER: Version = (27, 0);
/// From here on, it follows `nodenext` if a tsconfig has `isolatedModules`, and overrides it if not.
const KNOWS_NODE_NEXT: Version = (29, 3);
/// The first TypeScript that can read `exports` without going by the `type` of the project.
const HAS_BUNDLER: Version = (5, 0);

/// What TypeScript objects to in CommonJS only.
const ERRORS: [(Construct, u32); 3] = [
    (Construct::ImportMeta, 1343),
    (Construct::JsonImport, 2823),
    (Construct::JsonImportCall, 1324),
];

/// What all the runs that share one set of options need of it.
#[derive(Default)]
struct Wishes {
    overrides: Map<String, Json>,
    errors: BTreeSet<u32>,
    /// Each with its key in `astTransformers`.
    helpers: BTreeSet<(&'static str, Helper)>,
}

struct TsJest<'a> {
    work: &'a Work<'a>,
    transform: &'a Transform,
}

/// Tries every edit that might be needed.
pub fn check(work: &Work<'_>, transform: &Transform, has_flag: bool) -> Result<(), String> {
    let (this, path) = (TsJest { work, transform }, &work.run.path);
    if this.is_before(OLDEST) {
        return Err("ts-jest is older than 26.4".into());
    }
    if this.is_idle() {
        return Ok(());
    }
    let has_unknown_file = this.named().is_some() && this.tsconfig_path().is_none();
    if !transform.options.is_known() || transform.slot.is_none() || has_unknown_file {
        return Err(format!("only running {path} would tell the options of ts-jest"));
    }
    let config = this.tsconfig();
    if has_flag && follows_package_type(&config) && this.is_isolated(&config) {
        return Err("ts-jest would no longer leave `import()` to it".into());
    }
    let typescript = work.survey.graph.version_of(work.jest.owner, "typescript");
    if typescript.is_some_and(|it| it < HAS_BUNDLER) && this.needs_exports_maps(&config) {
        return Err("ts-jest would lose the types that packages have in `exports`".into());
    }
    let mut wishes = Wishes::default();
    this.add_wishes(&mut wishes, |_| true, |_| true);
    let mut edits = Edits::new(work.survey.graph.workspace());
    let result = this.write(&mut edits, &wishes, "");
    result.map_err(|why| format!("the options of ts-jest in {path} cannot be edited: {why}"))
}

pub fn edit(out: &mut FollowUp<'_>, works: &[Work<'_>]) {
    let mut groups: BTreeMap<_, Vec<TsJest<'_>>> = BTreeMap::new();
    for work in works {
        for transform in work.transforms().filter(|it| it.compiler == Compiler::TsJest) {
            let user = TsJest { work, transform };
            if let Some(slot) = transform.slot.as_ref().filter(|_| !user.is_idle()) {
                groups.entry(slot.identity()).or_default().push(user);
            }
        }
    }
    for ((path, _), users) in groups {
        let mut wishes = Wishes::default();
        for user in users.iter().filter(|it| it.files().next().is_some()) {
            let uses = |construct| user.files().any(|id| out.constructs[id].contains(&construct));
            user.add_wishes(&mut wishes, uses, |path| out.edits.touches(path));
        }
        // One file will do if every `<rootDir>` has the same way to it.
        let home = &out.plan.graph.package(out.plan.graph.owner_of(path)).folder;
        let way = |user: &TsJest<'_>| home.child("_").relative_to(&user.work.run.root);
        let ways: BTreeSet<_> = users.iter().map(way).collect();
        let way =
            ways.first().filter(|_| ways.len() == 1).map_or("", |it| it.trim_end_matches('_'));
        let way = way.strip_prefix("./").unwrap_or(way);
        let result = users[0].write(&mut out.edits, &wishes, way);
        super::report(out, path, result);
        users.iter().for_each(|user| user.create_files(out, &wishes, way));
    }
}

impl TsJest<'_> {
    fn is_before(&self, version: Version) -> bool {
        let graph = self.work.survey.graph;
        graph.version_of(self.work.jest.owner, "ts-jest").is_some_and(|it| it < version)
    }

    /// With `allowJs`, it may compile JavaScript too.
    fn files(&self) -> impl Iterator<Item = ModuleId> {
        let javascript = self.work.run.javascript.as_ref();
        let takes_all = javascript
            .is_some_and(|it| it.compiler == Compiler::TsJest && allows_javascript(self.work, it));
        let count = if takes_all { usize::MAX } else { self.work.typescript.len() };
        self.work.all().take(count)
    }

    fn option(&self) -> Option<Place> {
        ["tsconfig", "tsConfig"].iter().find_map(|key| self.transform.options.get(key))
    }

    /// The string that names a tsconfig, or that ends a computed path to one.
    fn named(&self) -> Option<Place> {
        self.option().filter(|it| !it.value.is_object() && it.value.as_bool().is_none())
    }

    fn tsconfig_path(&self) -> Option<RelPath> {
        let Some(place) = self.named() else { return self.usual_tsconfig() };
        let path = place.as_path();
        let folders = match place.value.is_known() {
            true if path.starts_with("<rootDir>") => vec![self.work.run.root.clone()],
            true => vec![self.work.folder().clone(), place.path().parent()],
            false => vec![place.path().parent(), self.work.run.root.clone()],
        };
        let relative = format!("./{}", from_root(&path));
        let mut paths = folders.into_iter().filter_map(|folder| folder.join(&relative));
        paths.find(|it| it.extension() == "json" && self.exists(it))
    }

    /// A shared base may name a tsconfig that a package with no tests lacks, and without which nothing runs.
    fn is_idle(&self) -> bool {
        let is_rooted = |it: Place| it.value.as_str().is_some_and(|it| it.starts_with("<rootDir>"));
        self.named().is_some_and(is_rooted) && self.tsconfig_path().is_none()
    }

    fn usual_tsconfig(&self) -> Option<RelPath> {
        let inside = self.work.run.root.child("_");
        let mut above = inside.ancestors().filter_map(|it| RelPath::new(it)?.join("tsconfig.json"));
        above.find(|path| self.exists(path))
    }

    fn exists(&self, path: &RelPath) -> bool {
        self.work.survey.graph.workspace().kind(path.as_str()).is_some()
    }

    /// With the options that are written in Jest's settings.
    fn tsconfig(&self) -> Tsconfig {
        let read = |path| Tsconfig::read(&self.work.survey.graph.resolver, &path);
        let mut config = self.tsconfig_path().map(read).unwrap_or_default();
        for place in self.option().iter() {
            let properties = place.value.properties().into_iter();
            config
                .options
                .extend(properties.filter_map(|it| Some((it.name.into(), it.value.to_json()?))));
        }
        config
    }

    fn add_wishes(
        &self,
        wishes: &mut Wishes,
        uses: impl Fn(Construct) -> bool,
        is_edited: impl Fn(&RelPath) -> bool,
    ) {
        let config = self.tsconfig();
        let (is_isolated, follows_package) =
            (self.is_isolated(&config), follows_package_type(&config));
        let needs_commonjs = match follows_package {
            true => is_isolated || self.is_before(KNOWS_NODE_NEXT),
            false => {
                config.emits_commonjs() && config.bases.iter().chain([&config.path]).any(is_edited)
            }
        };
        if needs_commonjs {
            let options = commonjs_options(self.work.survey.graph, &config);
            wishes.overrides.extend(options.as_object().cloned().unwrap_or_default());
            if self.needs_exports_maps(&config) {
                wishes.overrides.insert("moduleResolution".into(), "bundler".into());
                wishes.overrides.retain(|name, _| !name.starts_with("resolvePackageJson"));
            }
            // The tsconfig now spells out tsc's default, and that of ts-jest is newer.
            let typescript = self.work.survey.graph.version_of(self.work.jest.owner, "typescript");
            if config.option("target").is_none()
                && !follows_package
                && typescript < Some(FOLLOWS_BUNDLERS)
            {
                wishes.overrides.insert("target".into(), "es2015".into());
            }
        }
        // `nodenext` implies it, and the file may be one that the patch leaves alone.
        if (follows_package && !config.is_on("esModuleInterop")) || self.turns_interop_off() {
            wishes.overrides.insert("esModuleInterop".into(), true.into());
        }
        let errors = ERRORS.into_iter().filter(|(construct, _)| uses(*construct) && !is_isolated);
        wishes.errors.extend(errors.map(|(_, code)| code));
        wishes
            .helpers
            .extend(uses(Construct::ImportMeta).then_some(("before", TS_JEST_IMPORT_META)));
        wishes.helpers.extend(self.work.hooks_import.then_some(("after", TS_JEST_EXTENSIONS)));
    }

    /// An old ts-jest checks types under the resolution of `nodenext`, which some packages rely on.
    fn needs_exports_maps(&self, config: &Tsconfig) -> bool {
        if !follows_package_type(config)
            || self.is_isolated(config)
            || !self.is_before(KNOWS_NODE_NEXT)
        {
            return false;
        }
        let graph = self.work.survey.graph;
        self.files().flat_map(|id| graph.module(id).sites()).any(|(_, site, target)| {
            let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed()) else {
                return false;
            };
            let name = package_name(specifier);
            let folder = file.path.ancestors().find(|it| it.ends_with(name));
            let text = folder.and_then(|it| graph.resolver.read(&it.join("package.json")));
            let manifest = text.and_then(|it| Manifest::parse(&it).ok()).unwrap_or_default();
            let has = |key: &str| manifest.get(key).is_some();
            has("exports") && (name != specifier || !(has("types") || has("typings")))
        })
    }

    /// Each file is then compiled alone, and no types are checked.
    fn is_isolated(&self, config: &Tsconfig) -> bool {
        let option = self.transform.options.get("isolatedModules");
        option.is_some_and(|it| it.value.as_bool() == Some(true))
            || (config.is_on("isolatedModules") && !self.is_before(KNOWS_NODE_NEXT))
    }

    fn turns_interop_off(&self) -> bool {
        self.option().is_some_and(|it| it.value.get("esModuleInterop").as_bool() == Some(false))
    }

    /// `way` leads from `<rootDir>` to the helpers.
    fn write(&self, edits: &mut Edits<'_>, wishes: &Wishes, way: &str) -> Result<(), Refusal> {
        let mut new = Map::new();
        match self.option() {
            _ if wishes.overrides.is_empty() => {}
            Some(place) => self.override_options(edits, &place, &wishes.overrides)?,
            None => drop(new.insert("tsconfig".into(), wishes.overrides.clone().into())),
        }
        let errors = wishes.errors.iter().map(|code| ("diagnostics", "ignoreCodes", json!(code)));
        let helpers = wishes.helpers.iter().map(|(stage, helper)| {
            ("astTransformers", *stage, json!(format!("<rootDir>/{way}{}", helper.name)))
        });
        let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
        errors
            .chain(helpers)
            .for_each(|(option, key, it)| lists.entry((option, key)).or_default().push(it));
        for ((option, key), items) in lists {
            match self.transform.options.get(option) {
                Some(place) => add_items(edits, &place, key, items)?,
                None => new.entry(option).or_insert(json!({}))[key] = items.into(),
            }
        }
        self.transform.slot.iter().try_for_each(|slot| slot.write(edits, new.clone()))
    }

    /// It takes either a file or options, so a file of its own gets a second one beside it.
    fn needs_new_tsconfig(&self) -> bool {
        self.named()
            .is_some_and(|it| !it.value.is_known() || self.tsconfig_path() != self.usual_tsconfig())
    }

    fn override_options(
        &self,
        edits: &mut Edits<'_>,
        place: &Place,
        overrides: &Map<String, Json>,
    ) -> Result<(), Refusal> {
        let old = &place.value;
        if old.is_object() {
            let editor = place.editor(edits);
            return overrides
                .iter()
                .try_for_each(|(name, it)| editor.set(old, &[name], it.clone(), &[]));
        }
        match old.strings().last().filter(|_| self.needs_new_tsconfig()) {
            Some((_, string)) => {
                let start = string.range.of(place.text()).rfind(".json").unwrap_or(0);
                let at = string.range.start + start as u32;
                edits.replace(place.path(), Range::empty(at), ".commonjs");
                Ok(())
            }
            None => place.editor(edits).replace_by_lines(old, &overrides.clone().into()),
        }
    }

    fn create_files(&self, out: &mut FollowUp<'_>, wishes: &Wishes, way: &str) {
        for (_, helper) in &wishes.helpers {
            let text = match self.is_before(GIVES_COMPILER) {
                true => helper.text.replace("({ configSet })", "(configSet)"),
                false => helper.text.to_owned(),
            };
            if let Some(path) = self.work.run.root.join(&format!("{way}{}", helper.name)) {
                out.create_helper(&path, &text);
            }
        }
        let is_needed = self.needs_new_tsconfig() && !wishes.overrides.is_empty();
        if let Some(base) = self.tsconfig_path().filter(|_| is_needed) {
            let extends = format!("./{}", base.file_name());
            let config = json!({ "extends": extends, "compilerOptions": wishes.overrides });
            let written = out.plan.graph.workspace().read(&base).map_or("", |it| &it.content);
            let Style { indent, newline, .. } = Style::of_layout(written);
            let text = format!("{config:#}\n").replace("  ", indent).replace('\n', newline);
            out.edits.create(&base.with_extension("commonjs.json"), text);
        }
    }
}

/// Adds to a list in an option, which may also be `true` or `false`.
fn add_items(
    edits: &mut Edits<'_>,
    place: &Place,
    key: &str,
    items: Vec<Json>,
) -> Result<(), Refusal> {
    let (editor, option) = (place.editor(edits), &place.value);
    let single = option.get(key).found().filter(|it| !it.is_array());
    match (option.as_bool(), single) {
        (Some(false), _) => Ok(()),
        (Some(true), _) => editor.replace(option, json!({ key: items })),
        (_, Some(single)) => {
            editor.replace(single, Json::from_iter(single.to_json().into_iter().chain(items)))
        }
        _ => items.into_iter().try_for_each(|item| editor.push(option, &[key], item)),
    }
}

/// Whether it compiles JavaScript that its pattern matches.
pub fn allows_javascript(work: &Work<'_>, transform: &Transform) -> bool {
    TsJest { work, transform }.tsconfig().is_on("allowJs")
}
