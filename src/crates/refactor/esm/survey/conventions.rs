//! What a file's path and first lines say about it: test, fixture, bundle, or tool configuration.

use oxc_index::IndexVec;
use regraft_base::edit::RelPath;
use regraft_js::modules::facts::Purpose;
use regraft_js::modules::{Format, Graph, Module, PackageId, Problem};

use super::Role;
use super::toolchain::Toolchain;
use crate::esm::findings::Code;

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "specs", "__tests__", "__mocks__", "test-d"];
const FIXTURE_FOLDERS: &[&str] =
    &["fixture", "fixtures", "__fixtures__", "testdata", "__testfixtures__"];
const SAMPLE_FOLDERS: &[&str] =
    &["example", "examples", "bench", "benchmark", "benchmarks", "demo", "docs", "perf"];
const VENDOR_FOLDERS: &[&str] =
    &["vendor", "vendored", "third_party", "third-party", "bower_components", ".yarn"];
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "out", "coverage"];

/// Tools that read `NAME.js` as CommonJS, in some release still in use, and also look for `NAME.cjs`.
const COMMONJS_CONFIGS: &[&str] = &[
    ".babelrc",
    ".commitlintrc",
    ".eslintrc",
    ".huskyrc",
    ".lintstagedrc",
    ".mocharc",
    ".ncurc",
    ".nycrc",
    ".postcssrc",
    ".prettierrc",
    ".releaserc",
    ".stylelintrc",
    ".versionrc",
    ".xo-config",
    "babel.config",
    "commitlint.config",
    "husky.config",
    "nyc.config",
    "postcss.config",
    "prettier.config",
    "release.config",
    "stylelint.config",
    "xo.config",
];

fn has_folder(path: &str, names: &[&str]) -> bool {
    path.rsplit('/').skip(1).any(|folder| names.contains(&folder))
}

fn is_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut words = name.split(['.', '-', '_']);
    has_folder(path, TEST_FOLDERS) || words.any(|word| matches!(word, "test" | "tests" | "spec"))
}

pub fn is_test_or_fixture(path: &RelPath) -> bool {
    has_folder(path.as_str(), TEST_FOLDERS) || has_folder(path.as_str(), FIXTURE_FOLDERS)
}

/// For a path relative to its package.
pub fn is_for_development(path: &str) -> bool {
    let is_config = || path.contains(".config.") || path.contains(".conf.") || is_task_file(path);
    path.starts_with('.')
        || is_test(path)
        || has_folder(path, SAMPLE_FOLDERS)
        || (!path.contains('/') && is_config())
}

fn is_task_file(path: &str) -> bool {
    ["gulpfile.js", "gruntfile.js", "jakefile.js"].iter().any(|it| it.eq_ignore_ascii_case(path))
}

pub fn role_of(
    graph: &Graph,
    module: &Module,
    toolchains: &IndexVec<PackageId, Toolchain>,
) -> Role {
    let package = graph.package(module.package);
    let inner = module.path.below(&package.folder).unwrap_or_default();
    let mut role = Role {
        is_test: is_test(inner),
        pinned: !matches!(module.path.extension(), "js" | "ts"),
        ..Role::default()
    };
    let is_data = || {
        module.referrers.is_empty()
            && regraft_js::syntax::json::read_strict(&module.text.content).is_ok()
    };
    if matches!(module.problem, Some(Problem::Syntax(_))) && is_data() {
        (role.frozen, role.pinned, role.indifferent) = (true, true, true);
        role.stay(Code::ClassicScript, 0, "It holds JSON, which Node cannot load under this name.");
        return role;
    }
    if let Some(problem) = &module.problem {
        role.frozen = true;
        match problem {
            Problem::Unreadable(why) => {
                role.stay(Code::Unreadable, 0, format!("It cannot be read: {why}."))
            }
            Problem::NotUtf8 { offset } => {
                role.stay(Code::NotUtf8, *offset, "This byte is not UTF-8.")
            }
            Problem::Syntax(error) if error.is_too_deep => role.stay(
                Code::TooDeep,
                error.offset,
                format!("It was not parsed: {}.", error.message),
            ),
            Problem::Syntax(error) => role.stay(
                Code::SyntaxError,
                error.offset,
                format!("It does not parse: {}.", error.message.trim_end_matches('.')),
            ),
        }
    }
    if module.format == Format::Module {
        return role;
    }
    let is_orphan = module.referrers.is_empty();
    let toolchain = &toolchains[module.package];
    // Declarations and type tests are only checked, and follow the files around them.
    let is_type_test = role.is_test
        && module.language.is_typescript()
        && (inner.contains("-d") || inner.contains("types") || toolchain.tsconfigs.is_empty());
    role.indifferent =
        module.language == regraft_js::syntax::Language::Declarations || is_type_test;
    if let Some(sign) = sign_of_generation(graph, module, inner, toolchain) {
        (role.frozen, role.pinned) = (true, true);
        role.stay(Code::Generated, 0, format!("It is generated or vendored: {sign}."));
    } else if has_folder(module.path.as_str(), FIXTURE_FOLDERS) && is_only_data(graph, module) {
        (role.frozen, role.pinned) = (true, true);
        role.indifferent = module.problem.is_none() && module.facts.suits_either_format();
        role.stay(
            Code::Fixture,
            0,
            "It is a fixture, whose text or format the tests may depend on.",
        );
    } else if COMMONJS_CONFIGS.contains(&module.path.stem()) && !module.language.is_typescript() {
        role.stay(Code::ToolConfig, 0, "Its tool may not load an ES module.");
    } else if module.language.is_typescript()
        && let Some(defect) = toolchain.tsconfig_defect(&module.path)
    {
        role.frozen = true;
        role.stay(Code::Compiled, 0, format!("{defect}."));
    } else if module.language.is_typescript() && toolchain.bundles_typescript() {
        (role.frozen, role.pinned, role.indifferent) = (true, true, true);
        role.stay(
            Code::Compiled,
            0,
            "Its tsconfig leaves its imports to a bundler, so it needs no change.",
        );
    } else if is_orphan && is_for_browsers(module) {
        (role.frozen, role.pinned) = (true, true);
        role.indifferent = module.facts.suits_either_format();
        role.stay(Code::ClassicScript, 0, "It is a script for browsers.");
    }
    role
}

/// A fixture that tests import is ordinary code, and so is what it imports.
fn is_only_data(graph: &Graph, module: &Module) -> bool {
    let is_fixture = |path: &RelPath| has_folder(path.as_str(), FIXTURE_FOLDERS);
    !module.referrers.iter().any(|(from, site)| {
        let importer = graph.module(*from);
        !is_fixture(&importer.path) && importer.site(*site).0.kind.loads()
    })
}

fn is_for_browsers(module: &Module) -> bool {
    let facts = &module.facts;
    let uses = |name: &str| facts.uses_global(name);
    let is_module =
        facts.has_module_syntax || module.language.is_typescript() || facts.uses_commonjs();
    !is_module
        && ["window", "document", "self", "define", "importScripts", "jQuery", "$"]
            .into_iter()
            .any(uses)
}

fn sign_of_generation(
    graph: &Graph,
    module: &Module,
    inner: &str,
    toolchain: &Toolchain,
) -> Option<&'static str> {
    let text = &*module.text.content;
    let top_folder = inner.split_once('/').map_or("", |(folder, _)| folder);
    if has_folder(module.path.as_str(), VENDOR_FOLDERS) {
        return Some("its folder says so");
    }
    if toolchain.output_folders.iter().any(|folder| module.path.is_within(folder)) {
        return Some("tsc writes to its folder");
    }
    if OUTPUT_FOLDERS.contains(&top_folder) {
        // With no sources beside it, compiled code has become the source.
        let folder = &graph.package(module.package).folder;
        let has_sources = ["src", "lib", "source"]
            .iter()
            .any(|name| !graph.inside(&folder.child(name)).is_empty());
        if has_sources || toolchain.has_build_script || top_folder == "coverage" {
            return Some("it is in a folder of build output");
        }
    }
    if module.language.is_typescript() {
        return None;
    }
    let is_dense = text.len() > 2000
        && text.len() / (memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1) > 400;
    if inner.ends_with(".min.js")
        || inner.ends_with("-min.js")
        || (is_dense && module.facts.routines.len() > 3)
    {
        return Some("it is minified");
    }
    let has_function = |name| module.facts.routine_named(name).is_some();
    let has_module_cache = || {
        module
            .facts
            .symbols
            .iter()
            .any(|it| matches!(&*it.name, "__webpack_module_cache__" | "installedModules"))
    };
    let is_bundle = has_function("__commonJS")
        || (has_function("__webpack_require__") && has_module_cache())
        || (module.facts.traits.checks_not_found_code
            && text.contains("function(require,module,exports)"));
    if is_bundle || inner.ends_with(".bundle.js") {
        return Some("it is a bundle");
    }
    let source = module.source();
    let first_code = module.facts.statements.first().map_or(source.end(), |first| first.start);
    let mut header = module.facts.comments.iter().take_while(|comment| comment.start < first_code);
    let forbids_edits = ["@generated", "do not edit", "do not modify"];
    let tells_origin = ["auto-generated", "autogenerated", "automatically generated"];
    // Without a generator to run again, what it once wrote has become the source.
    let has_generator = || {
        let names_it = |other: &Module| {
            other.facts.mentions.iter().any(|mention| {
                mention.purpose == Purpose::Written
                    && mention.path.ends_with(module.path.file_name())
            })
        };
        toolchain.has_build_script || graph.modules.iter().any(names_it)
    };
    let has_mark = header.any(|comment| {
        let words = comment.of(text).to_ascii_lowercase();
        let says = |marks: [&str; 3]| marks.iter().any(|mark| words.contains(mark));
        says(forbids_edits) || (says(tells_origin) && has_generator())
    });
    let has_source = ["ts", "tsx", "coffee"].iter().any(|extension| {
        graph.workspace().kind(module.path.with_extension(extension).as_str()).is_some()
    });
    has_mark.then_some("its header says so").or(has_source.then_some("its source is beside it"))
}
