//! Commands that are never run as checks.

use super::kind::{Kind, has_any, is_among};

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
/// As an early operand of any program.
const SUBCOMMANDS: &[(&str, &str)] = &[
    (PUBLISHES, "deploy publish push release"),
    (WAITS, "dev open preview serve start watch"),
    (FIXES, "commit fix"),
];
const OPTIONS: &[(&str, &str)] = &[
    (PUBLISHES, "--deploy --publish"),
    (WAITS, "--inspect-brk --open --serve --ui --watch --watchAll"),
    (FIXES, "--apply --apply-unsafe --fix --update --update-snapshots --updateSnapshot --write"),
];
/// A program, and what else it takes for one of those.
const SHORT_FORMS: &[(&str, &str, &str)] = &[
    (WAITS, "ava babel mocha nest rollup sass swc tailwindcss tsc vitest vue-tsc webpack", "-w"),
    (FIXES, "prettier", "-w"),
    (FIXES, "ava jest vitest", "-u"),
    (FIXES, "tap", "--snapshot"),
    (PUBLISHES, "bun changeset lerna npm pnpm yarn", "publish version"),
    (NEEDS_NETWORK, "bun npm pnpm yarn", "add audit ci dlx i install"),
];

/// `test:write` writes, and `test:write-stream` need not.
pub fn of_name(script: &str) -> Option<&'static str> {
    let words: Vec<_> = script.split([':', '-', '_', '.']).collect();
    let telling = script.split(':').chain(words.first().copied()).chain(words.last().copied());
    let fits = |(why, names): &&(&str, &str)| match *why {
        PUBLISHES => has_any(script, names),
        _ => telling.clone().any(|it| is_among(&it.to_ascii_lowercase(), names)),
    };
    NAMES.iter().find(fits).map(|it| it.0)
}

pub fn of_file(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next().filter(|it| !it.starts_with('-'))?;
    let stem = name.split('.').next()?;
    of_name(stem).or((stem == "server").then_some(WAITS))
}

/// Why not, as a clause.
pub fn of_command(words: &[String]) -> Option<&'static str> {
    let (program, arguments) = words.split_first()?;
    let first = arguments.first().map_or("", String::as_str);
    let find = |table: &[(&'static str, &str)], word: &str| {
        table.iter().find(|(_, words)| is_among(word, words)).map(|it| it.0)
    };
    let has = |options: &str| arguments.iter().any(|it| is_among(it, options));
    let options = arguments.iter().filter(|it| !it.ends_with("=false") && !it.ends_with("=never"));
    let by_option = options.filter_map(|it| it.split('=').next()).find_map(|it| find(OPTIONS, it));
    let by_short_form =
        SHORT_FORMS.iter().find(|(_, programs, words)| is_among(program, programs) && has(words));
    let by_default = match (program.as_str(), first) {
        ("karma", _) | ("ng", "test") if !has("--single-run --no-watch --watch=false") => {
            Some(WAITS)
        }
        ("vite", _) if first != "build" => Some(WAITS),
        ("deno" | "dprint", "fmt") | ("prettier-standard", _) if !has("--check") => Some(FIXES),
        // `node scripts/deploy.js`
        ("bash" | "node" | "sh" | "ts-node" | "tsx", file) if !has_any(file, "spec test tests") => {
            of_file(file)
        }
        (path, _) if path.contains('/') => of_file(path),
        _ => None,
    };
    // What a checking tool or a runtime is given may be any folder's name.
    let takes_paths = Kind::of_command(words).is_some() || is_among(program, "node ts-node tsx");
    let subcommands = arguments.iter().filter(|it| !it.starts_with('-'));
    let by_subcommand = match takes_paths {
        true => find(SUBCOMMANDS, first),
        false => subcommands.take(2).find_map(|it| find(SUBCOMMANDS, it)),
    };
    find(PROGRAMS, program)
        .or(by_subcommand)
        .or(by_option)
        .or(by_short_form.map(|it| it.0))
        .or(by_default)
}
