use serde_json::json;

use super::*;
use crate::project::script::words;
use crate::project::testing::Tree;

fn jest_of(script: &str, files: &[(&str, &str)]) -> Jest {
    let manifest = json!({ "scripts": { "test": script } }).to_string();
    let tree = Tree::new(&[&[("package.json", &*manifest), ("a.js", "")], files].concat());
    let project = tree.project();
    Jest::read(&project, Jest::owner(&project, PackageId::ROOT).unwrap())
}

fn configured(text: &str) -> Jest {
    jest_of("jest", &[("jest.config.js", text)])
}

#[test]
fn babel_runs_unless_a_transform_takes_its_place() {
    assert!(configured("module.exports = {}").runs_babel);
    assert!(configured("module.exports = { transform: { 'js$': 'babel-jest' } }").runs_babel);
    assert!(!configured("module.exports = { transform: { 'ts$': 'ts-jest' } }").runs_babel);
    assert!(!jest_of("jest --transform='{}'", &[]).runs_babel);
}

#[test]
fn what_cannot_be_read_does_not_count_as_empty() {
    for config in [
        "module.exports = {",
        "module.exports = require('./missing')",
        "module.exports = require('company-settings')({})",
        "module.exports = { preset: 'missing' }",
        "module.exports = { transform: { [JS]: 'babel-jest' } }",
        "module.exports = { transform: { 'js$': 'esbuild-jest' } }",
        "module.exports = { moduleNameMapper: aliases() }",
    ] {
        assert!(configured(config).doubt.is_some(), "{config}");
    }
    assert!(jest_of("jest --config $SETTINGS", &[]).doubt.is_some());
    assert_eq!(jest_of("eslint -c x.json . && jest", &[]).doubt, None);
}

#[test]
fn a_setting_counts_wherever_it_is_written() {
    let on = "module.exports = { automock: true }";
    for jest in [
        configured("module.exports = wrap({ projects: [{ automock: true }] })"),
        jest_of("jest --config=b/unit.json", &[("b/unit.json", r#"{ "automock": true }"#)]),
        jest_of(r#"jest -c '{"automock":true}'"#, &[]),
        jest_of("jest --automock", &[]),
        jest_of("jest", &[("packages/b/jest.config.cjs", on)]),
        jest_of(
            "jest -c b.js",
            &[("b.js", "module.exports = { ...require('./c') }"), ("c.js", on)],
        ),
        jest_of(r#"jest -c '{"preset":"p"}'"#, &[("node_modules/p/jest-preset.js", on)]),
    ] {
        assert!(jest.automocks && jest.doubt.is_none(), "{jest:?}");
    }
    assert!(!configured("module.exports = { /* automock: true */ }").automocks);
}

#[test]
fn finds_the_modules_that_settings_name() {
    for jest in [
        jest_of(r#"concurrently "jest --globalSetup ./a.js""#, &[]),
        configured("module.exports = ({ globalSetup = './a' }) => ({ globalSetup })"),
        configured("module.exports = { setupFiles: [path.join(__dirname, 'a.js')] }"),
        jest_of(
            "jest -c b/c.json",
            &[("b/c.json", r#"{ "rootDir": "..", "runner": "<rootDir>/a" }"#)],
        ),
    ] {
        assert_eq!(jest.named.first().map(|it| it.path.as_str()), Some("a.js"), "{jest:?}");
    }
}

#[test]
fn only_the_babel_settings_for_tests_count() {
    let modules = |text| jest_of("jest", &[(".babelrc", text)]).babel.modules;
    assert_eq!(modules(r#"{ "presets": ["@babel/env"] }"#), Modules::CompiledOnDemand);
    assert_eq!(modules(r#"{ "presets": [["env", { "modules": false }]] }"#), Modules::Kept);
    let plugin = r#"{ "plugins": ["@babel/transform-modules-commonjs"] }"#;
    for (env, expected) in [("test", Modules::Compiled), ("production", Modules::Kept)] {
        let text = format!(r#"{{ "env": {{ "{env}": {plugin} }} }}"#);
        assert_eq!(jest_of("jest", &[(".babelrc", &text)]).babel.modules, expected);
    }
}

#[test]
fn tells_a_launch_from_a_mention() {
    let launch = |script| words(script).find_map(|it| Launch::at(&it, &Manifest::default()));
    for (script, expected) in [
        ("lint && CI=1 jest", Some(Launch::Command(0))),
        ("dotenv -e .env.test -- jest", Some(Launch::Command(0))),
        ("cross-env CI=1 pnpm exec jest", Some(Launch::Command(2))),
        ("node --inspect node_modules/.bin/jest", Some(Launch::Script)),
        ("lerna exec jest", Some(Launch::Indirect)),
        ("doppler run -- jest", Some(Launch::Command(0))),
        ("lerna exec -- jest", Some(Launch::Indirect)),
        ("npm run jest", None),
        ("yarn test:jest", None),
        ("run-s lint jest", None),
    ] {
        assert_eq!(launch(script), expected, "{script}");
    }
}
