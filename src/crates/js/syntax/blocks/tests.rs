use regraft_base::edit::RelPath;

use super::{ScriptBlock, script_blocks};
use crate::facts::collect;
use crate::symbols::index_parsed;
use crate::syntax::{Goal, Language, Parsed, SyntaxError, parse_blocks};

const COMPONENT: &str = "\u{feff}<template>\r
  <template v-if=\"a > b\"><p>Größe 語 😀 {{ total }}</p></template>\r
</template>\r
<script lang=\"ts\">\r
import { rate } from './rate'; // é\r
export const base: number = rate\r
</script>\r
<style>p::after { content: 'ü' }</style>\r
<script setup>\r
(await import('./late')).run();\r
const total = base * rate;\r
</script>\r
";

fn blocks<'a>(name: &str, text: &'a str) -> Vec<ScriptBlock<'a>> {
    script_blocks(&RelPath::new(name).unwrap(), text)
}

fn code<'a>(name: &str, text: &'a str) -> Vec<(&'a str, Option<Language>)> {
    blocks(name, text).iter().map(|block| (block.range.of(text), block.language)).collect()
}

fn parsed(name: &str, text: &str) -> Result<Parsed, SyntaxError> {
    parse_blocks(text, &blocks(name, text), Goal::Module)
}

const JS: Option<Language> = Some(Language::JavaScript);
const TS: Option<Language> = Some(Language::TypeScript);

#[test]
fn a_script_is_one_block_and_other_files_have_none() {
    assert_eq!(code("a.ts", "'<script>'"), [("'<script>'", TS)]);
    assert_eq!(code("a.md", "<script>a</script>"), []);
}

#[test]
fn a_page_has_the_scripts_that_a_browser_finds() {
    let text = r#"<!doctype html><title><script>no</script></title>
        <!-- <script src="old.js"></script> -->
        <p title="<script>">1 < 2</p>
        <SCRIPT defer SRC = 'a b.js?v=1>2' type=module></SCRIPT >
        <script type="importmap">{}</script>
        <script type="text/javascript">if (a<b) c("</scripts>")</script>
        <script src=/é.js>cut off"#;
    assert_eq!(
        code("a.html", text),
        [("", JS), ("{}", None), (r#"if (a<b) c("</scripts>")"#, JS), ("cut off", JS)]
    );
    let blocks = blocks("a.html", text);
    let first = ["src", "type", "defer", "async"].map(|name| blocks[0].attribute(name));
    assert_eq!(first, [Some("a b.js?v=1>2"), Some("module"), Some(""), None]);
    assert_eq!(blocks[3].attributes[0].range.of(text), "/é.js");
}

#[test]
fn only_the_top_level_scripts_of_a_component_count() {
    let vue = r#"<template><template #a /><script>no</script></template>
        <docs><script>no</script></docs><script src="./a.js" />
        <script setup lang="ts" generic="T extends Map<A, B>">a</script><script lang="coffee">b</script>"#;
    assert_eq!(code("a.vue", vue), [("", JS), ("a", TS), ("b", None)]);
    let svelte = r#"<script module>a</script><svelte:head><script>no</script></svelte:head>
        <Title onclick={() => a > b ? '<script>' : c} /><script lang="ts">b</script>"#;
    assert_eq!(code("a.svelte", svelte), [("a", JS), ("b", TS)]);
}

#[test]
fn astro_opens_with_a_block_between_fences() {
    let text =
        "---\r\nconst a = '<script>';\r\n---\r\n<script>b</script><script is:inline>c</script>";
    assert_eq!(
        code("a.astro", text),
        [("\r\nconst a = '<script>';\r\n", TS), ("b", TS), ("c", JS)]
    );
}

#[test]
fn a_file_that_is_cut_off_anywhere_has_blocks_inside_it() {
    for name in ["a.html", "a.vue", "a.svelte", "a.astro"] {
        for (end, _) in COMPONENT.char_indices() {
            let text = &COMPONENT[..end];
            assert!(code(name, text).iter().all(|(code, _)| !code.contains("Größe")), "{text}");
        }
    }
}

#[test]
fn the_facts_of_a_component_have_the_ranges_of_its_file() {
    let facts = collect(COMPONENT, parsed("a.vue", COMPONENT).unwrap());
    let sites = Vec::from_iter(facts.sites.iter().map(|site| site.range.of(COMPONENT)));
    assert_eq!(sites, ["import { rate } from './rate';", "import('./late')"]);
    assert_eq!(Vec::from_iter(facts.comments.iter().map(|it| it.of(COMPONENT))), ["// é"]);
    // As one text, the second block would be a call: `rate(await import('./late'))`.
    assert_eq!(facts.statements.len(), 4);
    assert_eq!(facts.statements[3].of(COMPONENT), "const total = base * rate;");
    assert!(facts.symbols.iter().any(|symbol| symbol.name == "base" && symbol.top_level));
    assert!(!facts.globals.iter().any(|name| name == "base" || name == "rate"));
}

#[test]
fn a_name_is_one_symbol_across_the_blocks() {
    let index = index_parsed(COMPONENT, parsed("a.vue", COMPONENT).unwrap());
    let names = Vec::from_iter(index.names.iter().filter(|name| name.text == "base"));
    assert!(names.iter().all(|name| name.range.of(COMPONENT) == "base"));
    let variables = Vec::from_iter(names.iter().filter_map(|name| name.symbol()));
    assert!(matches!(variables[..], [declared, used] if declared == used), "{names:?}");
}

#[test]
fn a_mistake_has_its_offset_in_the_file() {
    let text = "<p>語</p><script>a</script><script>b = ?</script>";
    let error = parsed("a.html", text).err().unwrap();
    assert_eq!(&text[error.offset as usize..], "?</script>");
    assert!(parsed("a.html", "<script>f(</script><script>)</script>").is_err());
}

#[test]
fn a_component_without_scripts_is_an_empty_module() {
    let text = "<template>a</template>";
    assert!(collect(text, parsed("a.vue", text).unwrap()).statements.is_empty());
}
