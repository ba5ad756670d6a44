//! What can be told of JavaScript and TypeScript without running it.

use serde_json::json;

use super::{answer, config, written};
use crate::config::Lookup;

#[test]
fn every_way_to_export_a_literal_is_known() {
    for text in [
        "module.exports = { a: 'x' };",
        "'use strict'; exports = module.exports = { 'a': `x` };",
        "module.exports = exports = { ['a']: 'x' };",
        "const config = module.exports = { a: 'x' };",
        "export default { a: 'x' } satisfies Config;",
        "export = <Config>({ a: 'x' as const });",
        "const config: Config = { a: 'x' }; export { config as default };",
        "let a = 'x'; module.exports = Object.freeze({ a });",
        "var base = { a: 'x' }; module.exports = { a: 1, ...base };",
        "const all = { own: { a: 'x' } }; export default all.own;",
        "export default defineConfig(({ mode }) => ({ a: 'x' }));",
        "module.exports = async () => { const a = 'x'; return { a }; };",
        "export default async function () { return { a: require.resolve('x') }; }",
        "module.exports = make; function make(api) { api.cache(true); return { a: 'x' }; }",
        "const c = { a: 'x' }; function f(c) { c.a = 1; } if (c.a) log(c.a.length); export = c;",
    ] {
        assert_eq!(config("a.ts", text).root.to_json(), Some(json!({ "a": "x" })), "{text}");
    }
}

#[test]
fn the_arguments_of_a_list_wrapper_are_an_array() {
    for call in ["tseslint.config(...a, { b: 2 })", "defineConfig([...a, { b: 2 }])"] {
        let config = config("a.mjs", &format!("const a = [1]; export default {call};"));
        assert_eq!(config.root.to_json(), Some(json!([1, { "b": 2 }])));
    }
}

#[test]
fn absent_and_unknown_are_different_answers() {
    for (object, a, b) in [
        ("{ a: 1 }", "1", "absent"),
        ("{ a: process.env.A }", "unknown", "absent"),
        ("{ a: ci ? 1 : 2 }", "unknown", "absent"),
        ("{ a: `${x}` }", "unknown", "absent"),
        ("{ a: () => 1 }", "unknown", "absent"),
        ("{ get a() { return 1 } }", "unknown", "absent"),
        ("{ ...require('./base'), a: 1 }", "1", "unknown"),
        ("{ a: 1, ...base }", "unknown", "unknown"),
        ("{ a: 1, [name]: 2 }", "unknown", "unknown"),
        ("{ a: 1, ...(ci && { b: 2 }) }", "1", "unknown"),
        ("{ a: 1, ...(ci ? { c: 2 } : {}) }", "1", "absent"),
        ("merge(base, { a: 1 })", "unknown", "unknown"),
        ("() => { if (ci) return { a: 1 } }", "unknown", "unknown"),
    ] {
        let config = config("a.js", &format!("module.exports = {object};"));
        assert_eq!([answer(&config, "a"), answer(&config, "b")], [a, b], "{object}");
    }
    for text in ["", "if (ci) module.exports = { a: 1 };", "const a = { ...a }; export default a"] {
        assert_eq!(answer(&config("a.js", text), "a"), "unknown", "{text}");
    }
}

#[test]
fn what_is_changed_later_is_unknown() {
    let paths = ["a", "b", "inner.c", "inner.d"];
    for (code, unknown) in [
        ("config.a = 2", &["a"][..]),
        ("if (ci) config['b'] = 2", &["b"]),
        ("module.exports.a++", &["a"]),
        ("delete config.inner.c", &["inner.c"]),
        ("[config.a] = list", &["a"]),
        ("inner.d = 1", &["inner.d"]),
        ("Object.assign(config.inner, more)", &["inner.c", "inner.d"]),
        ("const other = inner; other.d = 1", &["inner.c", "inner.d"]),
        ("const get = () => inner; get().d = 1", &["inner.c", "inner.d"]),
        ("config[name] = 1", &paths),
        ("extend({ config })", &paths),
        ("config = other", &paths),
        ("module.exports = other", &paths),
        ("log(config.a, config.inner.c)", &[]),
    ] {
        let start = "const inner = { c: 1 }; let config = { a: 1, inner }; module.exports = config";
        let config = config("a.js", &format!("{start}; {code};"));
        let found = Vec::from_iter(paths.into_iter().filter(|it| answer(&config, it) == "unknown"));
        assert_eq!(found, unknown, "{code}");
    }
}

#[test]
fn an_item_that_other_code_gets_may_change() {
    for code in ["list.forEach(adjust)", "list.push(more()); adjust(list)", "list[0].a = 2"] {
        let config =
            config("a.js", &format!("const list = [{{ a: 1 }}]; {code}; export default list"));
        assert!(matches!(config.root.items()[0].get("a"), Lookup::Unknown(_)), "{code}");
    }
}

#[test]
fn all_that_a_key_may_be_is_listed() {
    for (text, possible) in [
        ("module.exports = { a: { b: ci ? 1 : env.B || 2 } }", &["1", "env.B", "2"][..]),
        ("module.exports = { a: { b: 1, b: 2 } }", &["2"]),
        ("module.exports = { a: { b: 1, ...(ci && { b: 2 }) } }", &["1", "2"]),
        ("module.exports = { a: { b: 1 } }; if (ci) module.exports.a.b = 2", &["1", "2"]),
        (
            "module.exports = () => { if (ci) return { a: { b: 1 } }; return { a: { b: 2 } } }",
            &["1", "2"],
        ),
        ("module.exports = { a: merge({ b: 1 }) }", &["merge({ b: 1 })", "1"]),
        ("const c = load(); c.a.b = 1; module.exports = c", &["load()", "1"]),
        ("module.exports = { a: { c: 1 } }", &[]),
    ] {
        let config = config("a.js", text);
        assert_eq!(written(&config, config.root.possible(&["a", "b"])), possible, "{text}");
    }
}

#[test]
fn a_key_is_found_at_any_depth() {
    let text = "const shared = { a: 1 };
        module.exports = { projects: [shared, { ...shared }, ...dirs.map((dir) => ({ a: ci ? 2 : 3 }))] };
        module.exports.a = 4;";
    let config = config("a.js", text);
    assert_eq!(written(&config, config.root.anywhere("a")), ["1", "2", "3", "4"]);
}

#[test]
fn the_whole_file_shows_keys_that_reach_the_export_unseen() {
    for code in [
        "Object.assign(config, { a: 1 })",
        "const other = config; other.a = 1",
        "function add(to) { if (ci) to.a = 1 } add(config)",
        "const { more } = { more: { a: 1 } }; config = wrap(more)",
    ] {
        let config = config("a.js", &format!("let config = {{}}; {code}; module.exports = config"));
        assert_eq!(written(&config, config.anywhere("a")), ["1"], "{code}");
    }
}

#[test]
fn items_include_what_is_spread_or_pushed() {
    let text = "const some = ['a'], list = [...some, ci ? 'b' : 'c', ...more];
        list.push('d'); module.exports = { list, one: 'e' };";
    let config = config("a.js", text);
    let items = |key| written(&config, config.root.get(key).found().unwrap().items());
    assert_eq!(items("list"), ["'a'", "'b'", "'c'", "more", "'d'"]);
    assert_eq!(items("one"), ["'e'"]);
}

#[test]
fn strings_are_found_inside_unknown_expressions() {
    let text = "const dir = 'test';
        exports.setup = [path.join(__dirname, dir, 'a.js'), `${root}/b.js`, require('./c').d];";
    let config = config("a.js", text);
    let strings = Vec::from_iter(config.root.strings().into_iter().map(|(text, _)| text));
    assert_eq!(strings, ["test", "a.js", "/b.js", "./c"]);
}
