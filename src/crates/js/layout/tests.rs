use super::*;

fn prettier(release: (u32, u32)) -> Options {
    Options { width: 40, ..Options::defaults(Dialect::Prettier(release)) }
}

/// The text after an edit that puts `new` for each `old`.
fn edited(before: &str, old: &str, new: &str, options: &Options) -> Option<String> {
    code(before.into(), &before.replace(old, new), Language::JavaScript, options)
}

#[test]
fn a_call_that_grows_breaks_and_one_that_shrinks_joins() {
    let short = "const a = join(__dirname, \"b\", c);\n";
    let long = "const a = join(\n  import.meta.dirname,\n  \"b\",\n  c,\n);\n";
    let options = prettier((3, 4));
    assert_eq!(edited(short, "__dirname", "import.meta.dirname", &options).unwrap(), long);
    assert_eq!(edited(long, "import.meta.dirname", "__dirname", &options).unwrap(), short);
}

#[test]
fn a_block_that_moves_takes_its_statements_along_but_not_its_strings() {
    let before = "exports.a = wrap(async (b, c) => {\n  // why\n  first(second, third, fourth, \
                  fifth12);\n  return `x\n  y`;\n});\n";
    let after = edited(before, "exports.a", "export const another", &prettier((3, 4)));
    let expected = "export const another = wrap(\n  async (b, c) => {\n    // why\n    first(\n      \
                    second,\n      third,\n      fourth,\n      fifth12,\n    );\n    return `x\n  \
                    y`;\n  },\n);\n";
    assert_eq!(after.unwrap(), expected);
}

#[test]
fn a_statement_that_was_not_formatted_stays_as_it_is() {
    let before = "f(__dirname,\n  b);\n";
    let after = edited(before, "__dirname", "import.meta.dirname", &prettier((3, 4)));
    assert_eq!(after.unwrap(), "f(import.meta.dirname,\n  b);\n");
}

#[test]
fn a_file_in_another_style_is_left_alone() {
    assert_eq!(edited("f('a')\ng('b')\n", "f", "h", &prettier((3, 4))), None);
}

#[test]
fn types_and_decorators_break_too() {
    let before = "class A {\n  @B(join(__dirname, \"bbbbbbbbbbbb\"))\n  private c: D<E> = f<G>(__dirname)!;\n  \
                  constructor(@H(__dirname) i: J) {}\n}\n";
    let after = before.replace("__dirname", "import.meta.dirname");
    let expected = "class A {\n  @B(\n    join(\n      import.meta.dirname,\n      \"bbbbbbbbbbbb\",\n    ),\n  )\n  \
                    private c: D<E> = f<G>(\n    import.meta.dirname,\n  )!;\n  constructor(\n    \
                    @H(import.meta.dirname) i: J,\n  ) {}\n}\n";
    assert_eq!(
        code(before.into(), &after, Language::TypeScript, &prettier((3, 4))).unwrap(),
        expected
    );
}

#[test]
fn signatures_and_unions_break_around_an_import_type() {
    let before = "interface A {\n  b(c: import(\"./d\").E, f?: Gggg): H;\n  i: import(\"./d\").E | Jjjjjjjjjjjjjjj;\n}\n";
    let after = before.replace("./d", "./d/index.js");
    let expected = "interface A {\n  b(\n    c: import(\"./d/index.js\").E,\n    f?: Gggg,\n  ): H;\n  \
                    i:\n    | import(\"./d/index.js\").E\n    | Jjjjjjjjjjjjjjj;\n}\n";
    assert_eq!(
        code(before.into(), &after, Language::Declarations, &prettier((3, 4))).unwrap(),
        expected
    );
}

#[test]
fn releases_differ_on_templates() {
    let before = "const a = `${__dirname}/some/folder`;\n";
    let with = |release| edited(before, "__dirname", "import.meta.dirname", &prettier(release));
    assert_eq!(with((2, 8)).unwrap(), "const a = `${\n  import.meta.dirname\n}/some/folder`;\n");
    assert_eq!(with((3, 2)).unwrap(), "const a = `${import.meta.dirname}/some/folder`;\n");
}

#[test]
fn a_comment_in_an_odd_place_is_never_lost() {
    let before = "const a = b ? /* c */ __dirname : d;\n";
    let after = edited(before, "__dirname", "import.meta.dirname", &prettier((3, 4)));
    assert_eq!(after.unwrap(), before.replace("__dirname", "import.meta.dirname"));
}

#[test]
fn json_keeps_its_objects_open_and_fits_its_arrays() {
    let before = "{\n  \"a\": [\"b\"]\n}\n";
    let after = "{\n  \"a\": [\n    \"b\",\n    \"c\"\n  ]\n}\n";
    let options = prettier((3, 4)).for_json();
    assert_eq!(json(before, after, &options).unwrap(), "{\n  \"a\": [\"b\", \"c\"]\n}\n");
}

#[test]
fn yaml_gets_the_quotes_and_the_breaks_of_its_lists() {
    let path = crate::project::testing::path("a.yml");
    let before = "a: 'old'\nb: [one]\n";
    let after = "a: 'old'\nb: [one, 'twenty-two', 'thirty-three', 4]\nc:\n  - '*.cjs'\n";
    let expected =
        "a: 'old'\nb:\n  [one, \"twenty-two\", \"thirty-three\", 4]\nc:\n  - \"*.cjs\"\n";
    let options = prettier((3, 4));
    assert_eq!(yaml(&path, before, after, &options).unwrap(), expected);
}

#[test]
fn a_table_that_was_lined_up_is_lined_up_again() {
    let before = "# a\n\n| File | Size |\n| ---- | ---: |\n| a.js |    1 |\n\n|b|\n|-|\n|a.js|\n";
    let expected =
        "# a\n\n| File  | Size |\n| ----- | ---: |\n| a.cjs |    1 |\n\n|b|\n|-|\n|a.cjs|\n";
    assert_eq!(markdown(before, &before.replace(".js", ".cjs")).unwrap(), expected);
}

#[test]
fn a_semicolon_stays_if_the_next_line_would_join_its_statement() {
    let options = Options { semicolons: false, ..prettier((3, 4)) };
    let after = code("".into(), "a();\nb();\n[c] = d\n", Language::JavaScript, &options);
    assert_eq!(after.unwrap(), "a()\nb();\n[c] = d\n");
}

#[test]
fn parentheses_that_an_edit_did_not_need_go() {
    let after = edited("f(this, this.a);\n", "this", "(a ?? b)", &prettier((3, 4)));
    assert_eq!(after.unwrap(), "f(a ?? b, (a ?? b).a);\n");
}
