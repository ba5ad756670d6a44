//! Files that run with more rights than the project's code, hold secrets, or steer an agent.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};

use super::names::as_any_system_reads;
use super::{Code, Refusal};
use crate::broker::Broker;
use crate::broker::git::Snapshot;
use crate::broker::record::Warning;
use crate::edit::RelPath;
use crate::error::Result;
use crate::patch::Mode;
use crate::wording::list;
use crate::workspace::is_credential;

const HOOK: &str = "a hook or tool setting";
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
        "a CI file",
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
        GlobSet::new(
            names.split_whitespace().map(glob).collect::<std::result::Result<Vec<_>, _>>()?,
        )
    };
    KINDS.iter().map(|(kind, names)| (*kind, set(names).expect("the globs are valid"))).collect()
});

pub struct Protection<'a> {
    allowed: &'a GlobSet,
    /// What this repository uses as a protected file, under a name of its own choosing.
    stand_ins: Vec<(RelPath, &'static str)>,
}

impl<'a> Protection<'a> {
    pub fn of(broker: &'a Broker, head: &Snapshot) -> Result<Self> {
        let git = &broker.git;
        let hook_folders = git.config("core.hooksPath")?.into_iter().filter_map(|folder| {
            let folder = Path::new(&folder);
            RelPath::new(folder.strip_prefix(git.root()).unwrap_or(folder).to_str()?)
        });
        let mut stand_ins: Vec<_> = hook_folders.map(|folder| (folder, HOOK)).collect();

        // As when AGENTS.md is a link to a page of the docs.
        let links = head.files.iter().filter(|(_, entry)| entry.mode == Mode::Symlink);
        for (link, kind) in links.filter_map(|(link, _)| Some((link, kind_by_name(link)?))) {
            let target = git.root().join(link.as_str()).canonicalize().ok();
            let target =
                target.and_then(|it| RelPath::new(it.strip_prefix(git.root()).ok()?.to_str()?));
            stand_ins.extend(target.map(|target| (target, kind)));
        }
        stand_ins.retain(|(path, _)| !path.is_root());
        Ok(Self { allowed: &broker.settings.allowed, stand_ins })
    }

    /// Returns a warning for each protected path that the settings allow.
    pub fn check<'p>(
        &self,
        paths: impl Iterator<Item = &'p RelPath>,
    ) -> std::result::Result<Vec<Warning>, Refusal> {
        let protected: BTreeSet<_> =
            paths.filter_map(|path| Some((path, self.kind(path)?))).collect();
        let (allowed, refused): (Vec<_>, Vec<_>) =
            protected.into_iter().partition(|(path, _)| self.allowed.is_match(path.as_str()));
        if !refused.is_empty() {
            let files = list(refused.iter().map(|(path, kind)| format!("{path} ({kind})")));
            return Err(Code::Protected.because(format!("It touches what is protected: {files}.")));
        }
        let warn = |(path, kind)| {
            Warning::new(
                "protected",
                path,
                format!("This is {kind}, which the broker's settings allow."),
            )
        };
        Ok(allowed.into_iter().map(warn).collect())
    }

    fn kind(&self, path: &RelPath) -> Option<&'static str> {
        let stand_in = || self.stand_ins.iter().find(|(place, _)| path.is_within(place));
        kind_by_name(path).or_else(|| Some(stand_in()?.1))
    }
}

fn kind_by_name(path: &RelPath) -> Option<&'static str> {
    let folded =
        RelPath::new(as_any_system_reads(path.as_str()).join("/").trim_start_matches('/'))?;
    let matches =
        |set: &GlobSet| folded.ancestors().chain([folded.as_str()]).any(|it| set.is_match(it));
    let kind = MATCHERS.iter().find(|(_, set)| matches(set)).map(|(kind, _)| *kind);
    kind.or_else(|| is_credential(&folded).then_some(CREDENTIAL))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(path: &str) -> Option<&str> {
        kind_by_name(&RelPath::new(path).unwrap())
    }

    #[test]
    fn knows_protected_files_at_any_depth_and_in_any_spelling() {
        let paths = [
            ".GitHub/workflows/ci.yml",
            "app/Jenkinsfile",
            "appveyor.yml",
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
