//! Commands that are never run as checks.

use super::kind::{has_any, is_among};

const PUBLISHES: &str = "it publishes or deploys";
const WAITS: &str = "it watches or serves";
const FIXES: &str = "it changes files";
const NEEDS_NETWORK: &str = "it needs the network";

const NAMES: &[(&str, &str)] = &[
    (PUBLISHES, "deploy publish release upload"),
    (WAITS, "debug dev inspect open preview serve start watch"),
    (FIXES, "autofix fix update write"),
];
const PROGRAMS: &[(&str, &str)] = &[
    (PUBLISHES, "aws codecov coveralls firebase gcloud gh gh-pages netlify np release-it rsync"),
    (PUBLISHES, "scp semantic-release ssh standard-version surge vercel"),
    (WAITS, "browser-sync chokidar http-server live-server nodemon onchange open opener serve"),
    (WAITS, "ts-node-dev tsc-watch watch watchify webpack-dev-server xdg-open"),
    (FIXES, "lint-staged"),
    (NEEDS_NETWORK, "curl docker docker-compose snyk wget"),
];
/// As the first operand of any program.
const SUBCOMMANDS: &[(&str, &str)] = &[
    (PUBLISHES, "deploy publish push release"),
    (WAITS, "dev open preview serve watch"),
    (FIXES, "commit fix"),
];
const OPTIONS: &[(&str, &str)] = &[
    (WAITS, "--inspect-brk --open --serve --ui --watch --watchAll"),
    (FIXES, "--apply --apply-unsafe --fix --update --update-snapshots --updateSnapshot --write"),
];
/// A program, and what else it takes for one of those.
const SHORT_FORMS: &[(&str, &str, &str)] = &[
    (WAITS, "ava babel mocha rollup swc tsc vitest vue-tsc webpack", "-w"),
    (FIXES, "prettier", "-w"),
    (FIXES, "ava jest vitest", "-u"),
    (NEEDS_NETWORK, "bun npm pnpm yarn", "add audit ci dlx i install"),
];

pub fn of_name(script: &str) -> Option<&'static str> {
    NAMES.iter().find(|(_, words)| has_any(script, words)).map(|it| it.0)
}

/// Why not, as a clause.
pub fn of_command(words: &[String]) -> Option<&'static str> {
    let (program, arguments) = words.split_first()?;
    let first = arguments.first().map_or("", String::as_str);
    let find = |table: &[(&'static str, &str)], word: &str| {
        table.iter().find(|(_, words)| is_among(word, words)).map(|it| it.0)
    };
    let has = |options: &str| arguments.iter().any(|it| is_among(it, options));
    let by_option = arguments.iter().find_map(|it| find(OPTIONS, it.trim_end_matches("=true")));
    let by_short_form =
        SHORT_FORMS.iter().find(|(_, programs, words)| is_among(program, programs) && has(words));
    let by_default = match (program.as_str(), first) {
        ("karma", _) | ("ng", "test") if !has("--single-run --no-watch --watch=false") => {
            Some(WAITS)
        }
        ("vite", _) if first != "build" => Some(WAITS),
        ("deno" | "dprint", "fmt") if !has("--check") => Some(FIXES),
        // `node scripts/deploy.js`
        ("bash" | "node" | "sh" | "ts-node" | "tsx", file) if !has_any(file, "spec test tests") => {
            of_name(file.rsplit('/').next().filter(|it| !it.starts_with('-')).unwrap_or_default())
        }
        (path, _) if path.contains('/') => of_name(path.rsplit('/').next().unwrap_or_default()),
        _ => None,
    };
    let by_subcommand = find(SUBCOMMANDS, first).filter(|_| !is_among(program, "echo rimraf"));
    find(PROGRAMS, program)
        .or(by_subcommand)
        .or(by_option)
        .or(by_short_form.map(|it| it.0))
        .or(by_default)
}
