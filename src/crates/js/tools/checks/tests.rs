use regraft_base::edit::FileChange;
use serde_json::{Value, json};

use super::*;
use crate::project::testing::path;

fn found_in(files: &[(&str, String)]) -> Found {
    let paths: Vec<_> = files.iter().map(|(name, _)| path(name)).collect();
    let read =
        |it: &RelPath| files.iter().find(|(name, _)| *name == it.as_str()).map(|it| it.1.clone());
    find(paths.iter(), &read, &|folder| folder.as_str() != "untouched", &|name| name != "bun")
}

fn manifest(scripts: Value) -> String {
    json!({ "scripts": scripts }).to_string()
}

fn names(checks: &[Check]) -> Vec<String> {
    checks.iter().map(Check::name).collect()
}

fn of_scripts(scripts: Value) -> Vec<String> {
    names(&found_in(&[("package.json", manifest(scripts))]).checks)
}

#[test]
fn finds_each_kind_and_builds_first() {
    let scripts = json!({
        "test": "jest", "format:check": "prettier --check .", "lint": "eslint .",
        "test:types": "tsd", "build": "tsc", "routes": "node routes.js", "test:e2e": "cypress run",
    });
    assert_eq!(
        of_scripts(scripts),
        ["npm run build", "npm run test:types", "npm run lint", "npm run format:check", "npm test"]
    );
}

#[test]
fn what_a_build_makes_is_loaded_by_its_name_after_the_patch() {
    let manifest = |main: &str| {
        let scripts = json!({ "build": "tsc", "start": "node dist/app" });
        json!({ "main": main, "bin": "cli.js", "exports": main, "scripts": scripts }).to_string()
    };
    let found = found_in(&[("package.json", manifest("lib/a.js")), ("cli.js", String::new())]);
    let loads = |file| format!("node --import ./{file} -e 'process.exit()'");
    assert_eq!(
        names(&found.checks),
        ["npm run build".into(), loads("dist/app.js"), loads("lib/a.js")]
    );
    let patched = found.scripts.as_in(&|_| Some(manifest("lib/a.cjs")));
    assert_eq!(found.checks[2].command_with(&patched), loads("lib/a.cjs"));
}

#[test]
fn runs_nothing_twice() {
    let scripts = json!({
        "lint": "eslint .", "pretest": "npm run lint", "test": "mocha --reporter spec test/",
        "test-dot": "mocha --reporter dot test/", "test-ci": "nyc --reporter lcov npm test",
        "test-cov": "nyc --reporter=html npm test", "ci": "run-s lint test",
    });
    assert_eq!(of_scripts(scripts), ["npm run test-ci"]);
    assert!(
        of_scripts(json!({ "test": "echo \"Error: no test specified\" && exit 1" })).is_empty()
    );
}

#[test]
fn runs_a_program_again_if_its_options_or_variables_differ() {
    let scripts = json!({
        "test": "mocha", "test:legacy": "mocha --require ./old.js test", "test:open-api": "mocha api",
        "test:strict": "STRICT=1 npm test", "test:ci": "CI=true mocha --bail -R dot",
    });
    assert_eq!(
        of_scripts(scripts),
        ["npm test", "npm run test:legacy", "npm run test:open-api", "npm run test:strict"]
    );
}

#[test]
fn a_workspace_is_built_after_those_that_it_needs() {
    let member = |name: &str, needs: &str| {
        json!({ "name": name, "scripts": { "build": "tsc" }, "dependencies": { needs: "*" } })
            .to_string()
    };
    let found = found_in(&[
        ("package.json", json!({ "workspaces": ["*"] }).to_string()),
        ("a/package.json", member("a", "c")),
        ("b/package.json", member("b", "other")),
        ("c/package.json", member("c", "b")),
    ]);
    assert_eq!(names(&found.checks), ["b", "c", "a"].map(|it| format!("cd {it} && npm run build")));
}

#[test]
fn never_one_that_publishes_deploys_watches_serves_or_fixes() {
    for text in [
        "eslint --fix .",
        "prettier -w .",
        "prettier --write .",
        "biome check --apply .",
        "gts fix",
        "jest -u",
        "jest --watchAll",
        "tsc -w",
        "nodemon -x mocha",
        "webpack serve",
        "vite",
        "npm publish",
        "npx semantic-release",
        "mocha | coveralls",
        "node scripts/deploy.js",
        "npm run hidden",
        "yarn hidden",
        "run-p 'hid*'",
        "concurrently \"npm:hidden\" tsc",
        "npm run plain -- --fix",
        "cross-env A=b ./node_modules/.bin/eslint --fix",
        "npm start",
        "nyc mocha --watch",
        "(git push)",
        "lerna publish",
        "pnpm exec eslint --fix",
        "sh -c 'eslint --fix .'",
        "dotenv -e .env -- jest -u",
        "cross-env-shell A=b 'npm publish'",
        "pnpm -r publish",
        "npm --access public publish",
        "npm version patch",
        "wrangler pages deploy dist",
        "electron-builder --publish always",
        "tap --snapshot",
        "esbuild a.js --watch=forever",
        "nest build -w",
        "react-scripts start",
        "node server.js",
        "if true; then xo --fix; fi",
    ] {
        let others =
            json!({ "build": text, "hidden": "xo --fix", "plain": "xo", "start": "node ." });
        assert!(of_scripts(others).is_empty(), "{text}");
    }
    let named =
        json!({ "test:watch": "a", "lint:fix": "b", "build:deploy": "c", "prepublish": "d" });
    assert!(of_scripts(named).is_empty());
    assert_eq!(of_scripts(json!({ "test": "jest --watchAll=false" })), ["npm test"]);
}

#[test]
fn takes_the_harmless_parts_of_a_script() {
    let scripts =
        json!({ "test": "npm run lint && nyc mocha", "lint": "xo --fix", "posttest": "codecov" });
    let found = found_in(&[("package.json", manifest(scripts))]);
    assert_eq!(names(&found.checks), ["nyc mocha"]);
    assert_eq!(found.passed_over[1], ("npm run lint".into(), "it changes files"));

    let patched = manifest(json!({ "test": "npm run lint && c8 mocha" }));
    assert_eq!(
        found.checks[0].command_with(&found.scripts.as_in(&|_| Some(patched.clone()))),
        "c8 mocha"
    );
}

#[test]
fn workspaces_are_run_by_the_projects_package_manager() {
    let member = manifest(json!({ "test": "jest", "lint": "eslint ." }));
    let with_root = |root: Value, more: (&str, &str)| {
        let members = ["packages/a", "packages/old", "test/fixture", "untouched"];
        let paths = members.map(|folder| format!("{folder}/package.json"));
        let mut files: Vec<_> = paths.iter().map(|it| (it.as_str(), member.clone())).collect();
        files.extend([("package.json", root.to_string()), (more.0, more.1.to_owned())]);
        files.remove(1);
        names(&found_in(&files).checks)
    };
    let pnpm = ("pnpm-workspace.yaml", "packages:\n  - 'packages/*'\n");
    assert_eq!(
        with_root(json!({ "scripts": { "test": "pnpm -r test" } }), pnpm),
        ["cd packages/a && pnpm run lint", "pnpm test"]
    );
    let listed = json!({ "workspaces": { "packages": ["packages/*"] } });
    assert_eq!(with_root(listed.clone(), ("yarn.lock", ""))[1], "cd packages/a && yarn test");
    assert_eq!(with_root(listed, ("bun.lock", ""))[1], "cd packages/a && npm test");
}

#[test]
fn adds_what_only_ci_runs() {
    let workflow = "jobs:\n  a:\n    steps:\n      - run: npm ci\n      - run: |\n          npm test\n          \
        npx tsc --noEmit\n          npm run style\n          sh ci/verify.sh && sh ci/check.sh\n      \
        - run: npm publish\n      - run: npx jest --shard ${{ matrix.shard }}\n      \
        - run: cd site && npx eslint .\n      - run: npx mocha\n        working-directory: server\n";
    let found = found_in(&[
        (".github/workflows/ci.yml", workflow.into()),
        ("package.json", manifest(json!({ "test": "ava", "style": "xo" }))),
        ("server/package.json", "{}".into()),
        ("ci/verify.sh", "node a.js\n".into()),
        ("ci/check.sh", "node a.js\nnpm publish\n".into()),
    ]);
    assert_eq!(
        names(&found.checks),
        [
            "npx tsc --noEmit",
            "npm run style",
            "npm test",
            "cd server && npx mocha",
            "sh ci/verify.sh"
        ]
    );
}

#[test]
fn a_switch_to_c8_weakens_nothing() {
    let weakens = |old: &str, new: &str| {
        let found = found_in(&[("package.json", manifest(json!({ "test": old })))]);
        let after = found.scripts.as_in(&|_| Some(manifest(json!({ "test": new }))));
        assert!(!found.checks.is_empty(), "{old}");
        found.scripts.weakened(&found.checks, &after, &|_| false).pop().map(|it| it.how)
    };
    let cover = "istanbul cover node_modules/mocha/bin/_mocha --report lcovonly -- --bail test/";
    for (old, new) in [
        (cover, "c8 --reporter=lcovonly --reporter=text-summary mocha --bail test/"),
        ("istanbul cover test/run.js", "c8 --reporter=lcov node test/run.js"),
        ("istanbul cover jasmine-node spec", "c8 --reporter=lcov jasmine-node spec"),
        ("mocha && istanbul report html", "mocha && c8 report --reporter=html"),
        ("mocha && istanbul check-coverage --lines 90", "mocha && c8 check-coverage --lines=90"),
        ("nyc mocha && nyc report -r lcov", "c8 mocha && c8 report -r lcov"),
        ("nyc --all grunt spec", "c8 --all grunt spec"),
    ] {
        assert_eq!(weakens(old, new), None, "{new}");
    }
    for (old, new) in [
        (cover, "mocha --bail test/"),
        (cover, "c8 mocha --bail test/one.js"),
        ("nyc mocha && nyc check-coverage", "c8 mocha"),
        ("nyc mocha && nyc check-coverage", "c8 mocha && c8 report"),
    ] {
        assert!(weakens(old, new).is_some(), "{new}");
    }
}

#[test]
fn tells_a_weakened_script_from_one_that_follows_the_code() {
    let old = "eslint --max-warnings 0 . && nyc --lines 90 mocha test/*.js && node test/run.js";
    let found = found_in(&[("package.json", manifest(json!({ "test": old })))]);
    let how = |from: &str, to: &str| {
        let text = manifest(json!({ "test": old.replace(from, to) }));
        let after = found.scripts.as_in(&|_| Some(text.clone()));
        let weakened = found.scripts.weakened(&found.checks, &after, &|_| false);
        let restored = found.scripts.restored(&weakened, &RelPath::root(), &text);
        assert_eq!(restored.is_some_and(|it| it.contains(old)), !weakened.is_empty());
        weakened.first().map(|it| it.how.clone())
    };
    for (from, to) in
        [("nyc", "c8"), ("*.js", "*.*js"), ("run.js", "run.cjs"), ("mocha", "mocha -r a")]
    {
        assert_eq!(how(from, to), None, "{to}");
    }
    for (from, to, words) in [
        (old, "true", "no longer measures coverage"),
        ("eslint --max-warnings 0 . && ", "", "no longer runs eslint"),
        (" . ", " lib ", "no longer gives . to eslint"),
        ("run.js", "run.js || true", "now has `||`"),
        ("90", "50", "asks less with `--lines`"),
        ("warnings 0", "warnings 9", "allows more warnings"),
    ] {
        assert!(how(from, to).is_some_and(|it| it.contains(words)), "{to}: {:?}", how(from, to));
    }
}

#[test]
fn tells_loosened_settings_and_tests() {
    let edit = |name: &str, before: &str, after: &str| {
        let (from, to, before, after) = (path(name), path(name), before.into(), after.into());
        loosened(&FileChange::Edit { from, to, before, after, executable: false })
    };
    for (name, before, after, words) in [
        (".nycrc", r#"{"lines":90}"#, r#"{"lines":50}"#, "threshold for lines"),
        ("tsconfig.json", r#"{"compilerOptions":{"strict":true}}"#, "{}", "turns off strict"),
        (".eslintrc.yml", "rules:\n  a: [error, 1]\n", "rules:\n  a: [warn, 1]\n", "the rule a"),
        (
            "eslint.config.js",
            "module.exports = [{}]",
            "export default [{ ignores: ['lib'] }]",
            "adds lib",
        ),
        (".eslintignore", "dist\n", "dist\nlib\n", "ignore lib"),
        ("ci/check.sh", "mocha\n", "mocha || true\n", "now has `||`"),
        ("test/a.js", "it('a')", "it.skip('a')", "adds `it.skip`"),
    ] {
        assert!(edit(name, before, after).is_some_and(|it| it.contains(words)), "{after}");
    }
    assert_eq!(edit(".eslintignore", "a.js\n", "a.cjs\n"), None);
    assert_eq!(edit(".eslintrc", r#"{"rules":{"a":2}}"#, r#"{"rules":{"a":[2,"always"]}}"#), None);
}
