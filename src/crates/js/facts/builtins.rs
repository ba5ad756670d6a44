//! What is known of Node's builtin modules.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ImportUse;
use super::effects::{Effects, Resources};

/// The exports of each module, each with whether Node 18 has it too. In the file, a `+` marks those
/// that it lacks.
static EXPORTS: LazyLock<FxHashMap<(&str, &str), bool>> = LazyLock::new(|| {
    let modules = include_str!("builtin_exports.txt").lines().filter(|line| !line.starts_with('#'));
    modules
        .filter_map(|line| line.split_once(": "))
        .flat_map(|(module, names)| {
            names
                .split(' ')
                .map(move |name| ((module, name.trim_end_matches('+')), !name.ends_with('+')))
        })
        .collect()
});

/// Whether `import { name } from module` is sure to link. For a name that is missing it fails,
/// where `require(module).name` only gave `undefined`.
pub fn exports(module: &str, name: &str, on_node_18: bool) -> bool {
    EXPORTS.get(&(module, name)).is_some_and(|is_old| *is_old || !on_node_18)
}

pub fn is_known(module: &str) -> bool {
    static MODULES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| EXPORTS.keys().map(|(module, _)| *module).collect());
    MODULES.contains(module)
}

/// Whether loading it does nothing else. Those listed warn, patch something, or are missing from
/// some builds of Node.
pub fn loads_quietly(module: &str) -> bool {
    !matches!(
        module,
        "domain"
            | "inspector"
            | "inspector/promises"
            | "punycode"
            | "repl"
            | "sea"
            | "sqlite"
            | "sys"
            | "trace_events"
            | "wasi"
    )
}

/// Whether a function of this name, a builtin's or a package's, returns with events still to come.
pub fn starts_work(function: &str) -> bool {
    matches!(
        function,
        "connect"
            | "createConnection"
            | "createInterface"
            | "createReadStream"
            | "createWriteStream"
            | "exec"
            | "execFile"
            | "fork"
            | "spawn"
            | "watch"
            | "Worker"
    )
}

pub fn effects_of_use(module: &str, how: &ImportUse) -> Effects {
    let own = if module == "process" { Resources::PROCESS } else { Resources::named(module) };
    let (method, discarded, takes_callback) = match how {
        ImportUse::Read | ImportUse::CallOnResult { .. } => return Effects::reading(own),
        ImportUse::Write | ImportUse::Lend => {
            return Effects::writing(own.and(Resources::STANDARD));
        }
        ImportUse::Pass { .. } => return Effects::writing(own),
        ImportUse::Call { method, discarded, takes_callback, .. } => {
            (method.as_deref().unwrap_or(""), *discarded, *takes_callback)
        }
    };
    let mut effects = Effects::reading(own);
    let only_reads = ["read", "exists", "stat", "lstat", "access", "realpath", "createRead"];
    match module.split('/').next().unwrap_or(module) {
        "fs" if only_reads.iter().any(|start| method.starts_with(start)) => {
            effects |= Effects::reading(Resources::FILES)
        }
        "fs" => effects.writes = Resources::FILES,
        "child_process" | "cluster" | "worker_threads" => {
            effects = Effects {
                reads: Resources::PROCESS,
                writes: Resources::FILES.and(Resources::OUTPUT),
            };
        }
        "console" | "test" => effects.writes = Resources::OUTPUT,
        "assert" => effects.writes = Resources::EXIT,
        "path" | "util" | "url" | "querystring" | "buffer" => return effects,
        _ if discarded => effects.writes = own,
        _ => {}
    }
    let sends_request = module.starts_with("http") && matches!(method, "get" | "request");
    if starts_work(method) || sends_request {
        effects |= Effects::writing(Resources::PENDING);
    }
    if takes_callback || module.ends_with("/promises") || module == "timers" {
        effects |= Effects::writing(Resources::EVENTS);
    }
    effects
}
