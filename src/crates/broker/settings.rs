//! The broker's settings. They come from its flags and its file, never from a patch or the
//! repository.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regraft_base::error::Result;
use regraft_base::real_path::resolve;
use regraft_checks::Conditions;
use regraft_host::sandbox::Limits;
use serde::{Deserialize, Deserializer, Serialize};

use super::Method;
use super::check::Checking;
use super::forge::{Forge, ForgeKind, TOKEN_VARIABLE};
use super::home::require_apart;
use crate::BrokerError;

/// Each is both a flag and a key of the settings file.
#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Choices {
    /// What an approval does [default: merge]
    #[arg(long, value_name = "HOW")]
    pub deliver: Option<Method>,
    /// Let patches change the protected files that match, such as '.github/**'; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub allow: Vec<String>,
    /// For pr: the repository's web address, such as https://github.com/OWNER/NAME [default: from the base's remote]
    #[arg(long, value_name = "URL")]
    pub forge_url: Option<String>,
    /// For pr: what runs at that address, if you host it yourself
    #[arg(long, value_name = "KIND")]
    pub forge: Option<ForgeKind>,
    /// For pr: a file that holds the token, instead of REGRAFT_FORGE_TOKEN
    #[arg(long, value_name = "FILE")]
    pub forge_token_file: Option<PathBuf>,
    /// For pr: the branch to merge into [default: the checked-out one]
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
    /// Check each patch with this, such as 'npm test', instead of the commands that are found; can be repeated
    #[arg(long, value_name = "COMMAND", help_heading = "Check")]
    #[serde(deserialize_with = "one_or_many")]
    pub check: Vec<String>,
    /// Run none of the project's checks
    #[arg(long, conflicts_with = "check", help_heading = "Check")]
    pub no_check: bool,
    /// Stop each run of a check after this long [default: 600]
    #[arg(long, value_name = "SECONDS", help_heading = "Check")]
    pub check_time_limit: Option<NonZero<u64>>,
    /// When a migration fails a check, search this long at most for the files to leave out [default: 1800]
    #[arg(long, value_name = "SECONDS", help_heading = "Check")]
    pub prove_time_limit: Option<NonZero<u64>>,
    /// Stop a check if its processes hold more memory than this [default: 1024 a core, at least 4096, at most half of the machine's]
    #[arg(long, value_name = "MIB", help_heading = "Check")]
    pub check_memory_limit: Option<NonZero<u64>>,
    /// Stop a check if it has more processes and threads than this [default: 256 a core, at least 1024]
    #[arg(long, value_name = "COUNT", help_heading = "Check")]
    pub check_process_limit: Option<NonZero<u64>>,
    /// Stop a check if the files that it writes take more than this [default: half of the default for memory]
    #[arg(long, value_name = "MIB", help_heading = "Check")]
    pub check_scratch_limit: Option<NonZero<u64>>,
    /// Also let checks read this: a folder such as a package store, or a credential file, or a glob of them; can be repeated
    #[arg(long, value_name = "PATH", help_heading = "Check")]
    pub allow_read: Vec<PathBuf>,
    /// Run checks with no sandbox: a patch's code gets all your rights before you have seen it
    #[arg(long, help_heading = "Check")]
    pub check_unconfined: bool,
}

/// `check = "a"` is short for `check = ["a"]`.
fn one_or_many<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "check takes a command, or a list of them")]
    enum Given {
        One(Option<String>),
        Many(Vec<String>),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::One(command) => Vec::from_iter(command),
        Given::Many(commands) => commands,
    })
}

impl Choices {
    fn or(self, fallback: Self) -> Self {
        Self {
            deliver: self.deliver.or(fallback.deliver),
            allow: [self.allow, fallback.allow].concat(),
            forge_url: self.forge_url.or(fallback.forge_url),
            forge: self.forge.or(fallback.forge),
            forge_token_file: self.forge_token_file.or(fallback.forge_token_file),
            base: self.base.or(fallback.base),
            no_check: self.no_check || (self.check.is_empty() && fallback.no_check),
            check: if self.check.is_empty() { fallback.check } else { self.check },
            prove_time_limit: self.prove_time_limit.or(fallback.prove_time_limit),
            check_time_limit: self.check_time_limit.or(fallback.check_time_limit),
            check_memory_limit: self.check_memory_limit.or(fallback.check_memory_limit),
            check_process_limit: self.check_process_limit.or(fallback.check_process_limit),
            check_scratch_limit: self.check_scratch_limit.or(fallback.check_scratch_limit),
            allow_read: [self.allow_read, fallback.allow_read].concat(),
            check_unconfined: self.check_unconfined || fallback.check_unconfined,
        }
    }
}

/// What a command was given. The store keeps those of the last `broker run`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Flags {
    pub patch_dir: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub choices: Choices,
}

impl Flags {
    pub(super) fn or(self, fallback: Self) -> Self {
        Self {
            patch_dir: self.patch_dir.or(fallback.patch_dir),
            config: self.config.or(fallback.config),
            choices: self.choices.or(fallback.choices),
        }
    }

    /// The same flags, for a command that runs in another folder.
    pub(super) fn with_absolute_paths(mut self) -> Self {
        let paths = [&mut self.patch_dir, &mut self.config, &mut self.choices.forge_token_file];
        for path in paths.into_iter().flatten().chain(&mut self.choices.allow_read) {
            *path = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
        }
        self
    }
}

pub struct Settings {
    pub method: Method,
    pub allowed: GlobSet,
    /// `None` leaves it to the remote.
    pub forge_url: Option<String>,
    forge_kind: Option<ForgeKind>,
    forge_token_file: Option<PathBuf>,
    pub base: Option<String>,
    pub checking: Option<Checking>,
    /// The broker's folder, and the file of its token.
    pub private: Vec<PathBuf>,
}

impl Settings {
    pub fn load(
        flags: &Flags,
        home: &Path,
        within_reach: &[(&Path, &'static str)],
    ) -> Result<Self> {
        let file = flags.config.clone().unwrap_or_else(|| home.join("broker.toml"));
        require_apart(&file, within_reach)?;
        let choices = flags.choices.clone().or(read_file(&file, flags.config.is_some())?);
        if let Some(token_file) = &choices.forge_token_file {
            require_apart(token_file, within_reach)?;
        }
        let private: Vec<_> = [home.to_owned()]
            .into_iter()
            .chain(choices.forge_token_file.as_deref().map(resolve))
            .collect();
        if let Some(url) = &choices.forge_url {
            Forge::new(url, choices.forge, None)?;
        }
        let [time_limit, total_time_limit] =
            Conditions::time_limits(choices.check_time_limit, choices.prove_time_limit);
        let conditions = Conditions {
            time_limit,
            total_time_limit,
            limits: Limits::chosen(
                choices.check_memory_limit,
                choices.check_process_limit,
                choices.check_scratch_limit,
            ),
            is_confined: !choices.check_unconfined,
            allow_read: choices.allow_read,
            private: private.clone(),
        };
        // `--check ""` overrides the file's command with none.
        let is_off = choices.no_check || choices.check.iter().any(|it| it.trim().is_empty());
        Ok(Self {
            method: choices.deliver.unwrap_or(Method::Merge),
            allowed: glob_set(&choices.allow)?,
            forge_url: choices.forge_url,
            forge_kind: choices.forge,
            forge_token_file: choices.forge_token_file,
            private,
            base: choices.base,
            checking: (!is_off).then(|| Checking::new(choices.check, conditions)),
        })
    }

    /// Whatever `method` is: a terminal may have approved a pull request that is yet to be opened.
    pub fn may_have_token(&self) -> bool {
        self.forge_token_file.is_some() || std::env::var_os(TOKEN_VARIABLE).is_some()
    }

    pub fn forge_at(&self, url: &str) -> Result<Forge> {
        Forge::new(url, self.forge_kind, self.forge_token_file.clone())
    }
}

fn read_file(path: &Path, is_required: bool) -> Result<Choices> {
    let fail = |reason: String| BrokerError::SettingsFile { path: path.to_owned(), reason };
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !is_required => String::new(),
        read => read.map_err(|error| fail(error.to_string()))?,
    };
    // The error's own display quotes the line, which may hold a misplaced token.
    let mut choices: Choices = toml::from_str(&text).map_err(|error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        fail(format!("line {line}: {}", error.message()))
    })?;
    for given in choices.forge_token_file.iter_mut().chain(&mut choices.allow_read) {
        *given = path.with_file_name("").join(&given);
    }
    Ok(choices)
}

fn glob_set(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    let built = patterns.iter().try_for_each(|pattern| {
        set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
        Ok(())
    });
    built.and_then(|()| set.build()).map_err(|error| {
        let remedy = "Give --allow a glob from the repository's root, such as '.github/**'.";
        BrokerError::Setting { cause: error.to_string(), remedy }.into()
    })
}
