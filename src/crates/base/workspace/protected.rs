//! Files that run with more rights than the project's code, hold secrets, or steer an agent.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

use crate::edit::{Code, Level, RelPath, as_any_system_reads};
use crate::secrets::{is_credential, is_plain_script};

pub const PROTECTED: Code = Code {
    name: "protected",
    level: Level::Review,
    meaning: "The patch changes a [protected file](broker.md#protected-files), so the broker \
              refuses it unless `--allow` covers that path. Every tool reports this",
    next_step: "Ask a person to start the broker with `--allow` for this path.",
};

pub const CI: &str = "a CI file";
pub const HOOK: &str = "a hook or tool setting";
const CREDENTIAL: &str = "a credential file";

/// In lower case. Each matches at any depth, and a folder covers all that is in it.
const KINDS: &[(&str, &str)] = &[
    (
        "an instruction to agents",
        "agent.md agents.md agents.*.md claude.md claude.*.md gemini.md qwen.md skill.md soul.md
         copilot-instructions.md .agents .aider* .amazonq .claude .cline* .codex .continue .cursor*
         .gemini .goosehints .junie .kiro .mcp.json .openclaw .opencode opencode.json* .roo .roomodes
         .roorules* .windsurf* .vscode/mcp.json",
    ),
    (
        CI,
        ".github .gitlab .gitlab-ci*.yml .gitea .forgejo .ci .circleci .buildkite .semaphore .teamcity
         .tekton .travis.yml .drone.* .woodpecker* .cirrus.* jenkinsfile* {.,}appveyor.y*ml
         {.,}azure-pipelines* bitbucket-pipelines.yml buildspec.y*ml cloudbuild.y*ml action.y*ml
         codeowners",
    ),
    (
        HOOK,
        ".githooks .git-hooks .husky .huskyrc* husky.config.* {.,}lefthook* .pre-commit-config.y*ml
         {.,}simple-git-hooks.* .lintstagedrc* lint-staged.config.* .gitattributes .gitconfig
         .gitmodules .lfsconfig .envrc .devcontainer* .pnpmfile.*js .yarn/{plugins,releases}
         .vscode/{tasks,settings}.json",
    ),
    (CREDENTIAL, ".npmrc .yarnrc .yarnrc.yml"),
];

static MATCHERS: LazyLock<Vec<(&str, GlobSet)>> = LazyLock::new(|| {
    let glob = |name| {
        GlobBuilder::new(&format!("**/{name}"))
            .literal_separator(true)
            .empty_alternates(true)
            .build()
    };
    let set = |names: &'static str| {
        GlobSet::new(names.split_whitespace().map(glob).collect::<Result<Vec<_>, _>>()?)
    };
    KINDS.iter().map(|(kind, names)| (*kind, set(names).expect("the globs are valid"))).collect()
});

/// Completes "This is ...".
pub fn protected_kind(path: &RelPath) -> Option<&'static str> {
    if is_plain_script(path) && !path.as_str().split('/').any(may_start_a_glob) {
        return None;
    }
    let folded =
        RelPath::new(as_any_system_reads(path.as_str()).join("/").trim_start_matches('/'))?;
    let matches =
        |set: &GlobSet| folded.ancestors().chain([folded.as_str()]).any(|it| set.is_match(it));
    let kind = MATCHERS.iter().find(|(_, set)| matches(set)).map(|(kind, _)| *kind);
    kind.or_else(|| is_credential(&folded).then_some(CREDENTIAL))
}

/// Spares nearly every source file the globs, which take milliseconds to compile.
fn may_start_a_glob(name: &str) -> bool {
    static STARTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let globs = KINDS.iter().flat_map(|(_, names)| names.split_whitespace());
        let undotted =
            globs.map(|glob| glob.trim_start_matches("{.,}")).filter(|it| !it.starts_with('.'));
        undotted.filter_map(|glob| glob.split(['*', '{', '/']).next()).collect()
    });
    STARTS
        .iter()
        .any(|start| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(path: &str) -> Option<&str> {
        protected_kind(&RelPath::new(path).unwrap())
    }

    #[test]
    fn knows_protected_files_at_any_depth_and_in_any_spelling() {
        let paths = [
            ".GitHub/workflows/ci.yml",
            "app/Jenkinsfile",
            "appveyor.yml",
            "tools/Lint-Staged.config.js",
            "CodeOwners/a.js",
            ".husky/pre-commit",
            "a/b/AGENTS.md",
            "CLAUDE.md.",
            ".cursor/rules/a.mdc",
            "app/.npmrc",
            ".ENV.local",
            "a\\.env",
        ];
        assert_eq!(paths.into_iter().find(|path| kind(path).is_none()), None);
    }

    #[test]
    fn leaves_a_project_its_own_sources() {
        let paths = [
            "src/agent.js",
            "src/hooks/use.js",
            "docs/ci.md",
            "lib/action.js",
            ".gitignore",
            ".env.example",
            ".eslintrc.js",
        ];
        assert_eq!(paths.into_iter().find(|path| kind(path).is_some()), None);
    }
}
