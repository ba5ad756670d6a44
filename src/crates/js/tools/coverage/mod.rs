//! Coverage that is counted through a hook on `require`: by nyc, by istanbul, and by tap before 18.
//!
//! Each one's command line is read into the same [`Call`], with nyc's names for the options.
//!
//! ```text
//! nyc -r lcov mocha --exit
//! istanbul cover _mocha --report lcov -- --exit     both: measure `mocha --exit`, reporter=lcov
//! ```

pub mod hints;
mod istanbul;
pub mod nyc;
mod tap;

use std::ops::Range;

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;

pub use self::istanbul::command_measured_by_istanbul;
use self::tap::Tap;
use super::{TextKind, Tool, text_kind};
use crate::project::arguments::arguments_of;
use crate::project::script::{Word, words};
use crate::project::{PackageId, Project};

pub const TOOL: Tool = Tool {
    command_words: &["nyc", "istanbul"],
    commonjs_configs: &[".nycrc", "nyc.config"],
    ..Tool::NONE
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Nyc,
    Istanbul,
    Tap,
}

impl Counter {
    /// Of both its package and its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nyc => "nyc",
            Self::Istanbul => "istanbul",
            Self::Tap => "tap",
        }
    }

    /// For `nyc`, `nyc@15`, `node_modules/.bin/nyc` and `node_modules/nyc/bin/nyc.js`.
    fn named_by(word: &str) -> Option<Self> {
        let installed = word.rsplit_once("node_modules/").map(|(_, inner)| {
            inner
                .strip_prefix(".bin/")
                .or(inner.split('/').next().filter(|_| inner.ends_with(".js")))
        });
        let name = installed.unwrap_or(word.split('@').next())?;
        [Self::Nyc, Self::Istanbul, Self::Tap].into_iter().find(|it| it.name() == name)
    }
}

/// One run of a counter.
#[derive(Clone, Debug)]
pub struct Call {
    pub counter: Counter,
    /// The word that starts it, which may be a path.
    pub program: String,
    /// From that word to its last argument.
    pub range: Range<usize>,
    pub action: Action,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Runs this command line, and counts.
    Measure(String),
    Report,
    Check,
    /// `nyc instrument`, or a command line that is not understood.
    Other,
}

#[derive(Clone, Debug)]
pub struct Flag {
    /// nyc's long name for it, without `no-`.
    pub name: String,
    /// With its quotes. It is `false` for `--no-name`.
    pub value: Option<String>,
    /// How it stands on nyc's command line, if it does.
    pub written: Option<String>,
}

impl Flag {
    pub fn new(name: &str, value: Option<&str>) -> Self {
        Self { name: name.to_owned(), value: value.map(str::to_owned), written: None }
    }
}

/// How one package counts its coverage.
#[derive(Debug)]
pub struct Coverage {
    pub package: PackageId,
    /// Those in the package's scripts.
    pub scripted: Vec<Call>,
    /// Those in workflows, Makefiles and the like, with ranges in those files.
    pub elsewhere: Vec<(RelPath, Call)>,
    pub settings: nyc::Settings,
    /// A command names nyc without running it, and may ask whether it is installed.
    pub is_looked_for: bool,
    tap: Option<Tap>,
}

impl Coverage {
    /// For the packages that run a counter at all, if only to report.
    pub fn of_each_package(project: &Project) -> Vec<Self> {
        let mut files: FxHashMap<PackageId, Vec<&RelPath>> = FxHashMap::default();
        for path in project.view().base().files().filter(|path| holds_commands(path)) {
            files.entry(project.owner_of(path)).or_default().push(path);
        }
        let of_package = |id| Self::of(project, id, files.get(&id).map_or(&[], Vec::as_slice));
        project.packages.indices().filter_map(of_package).collect()
    }

    fn of(project: &Project, package: PackageId, files: &[&RelPath]) -> Option<Self> {
        let workspace = project.view().base();
        let scripts = project.package(package).manifest.strings("scripts");
        let texts: Vec<_> =
            files.iter().filter_map(|it| Some((*it, &*workspace.read(it).ok()?.content))).collect();
        let commands = scripts.iter().copied().chain(texts.iter().map(|(_, text)| *text));
        let mut this = Self {
            package,
            scripted: Vec::new(),
            elsewhere: Vec::new(),
            settings: nyc::Settings::default(),
            is_looked_for: false,
            tap: Tap::read(project, package, commands),
        };
        this.scripted = scripts.iter().flat_map(|script| this.calls_in_script(script)).collect();
        for (path, text) in texts {
            let calls = this.calls_in_file(text);
            let is_counter = |word: &Word<'_>| Counter::named_by(word.text).is_some();
            let code = text.lines().filter(|line| !line.contains("name:"));
            this.is_looked_for |= code.flat_map(words).filter(is_counter).count() > calls.len();
            this.elsewhere.extend(calls.into_iter().map(|call| (path.clone(), call)));
        }
        this.calls().next()?;
        this.settings = nyc::Settings::read(project, package);
        Some(this)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.scripted.iter().chain(self.elsewhere.iter().map(|(_, call)| call))
    }

    pub fn calls_in_script(&self, script: &str) -> Vec<Call> {
        let mut calls: Vec<Call> = Vec::new();
        for word in words(script).filter(|word| may_be_program(word, script)) {
            // In `nyc tap`, the second is only an argument.
            if calls.last().is_none_or(|last| last.range.end <= word.offset) {
                calls.extend(self.call_at(&word, script));
            }
        }
        calls
    }

    fn calls_in_file(&self, text: &str) -> Vec<Call> {
        let (mut calls, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let code = line.trim_start_matches([' ', '\t', '-']);
            if !code.starts_with('#') && !code.starts_with("name:") {
                calls.extend(self.calls_in_script(line).into_iter().map(|call| Call {
                    range: start + call.range.start..start + call.range.end,
                    // The rest of it is on the next line.
                    action: if line[..call.range.end].ends_with('\\') {
                        Action::Other
                    } else {
                        call.action
                    },
                    ..call
                }));
            }
            start += line.len();
        }
        calls
    }

    fn call_at(&self, word: &Word<'_>, text: &str) -> Option<Call> {
        let counter = Counter::named_by(word.text)?;
        let arguments = arguments_of(word, text);
        let end = arguments.last().map_or(word.range().end, |last| last.range.end);
        let (action, flags) = match counter {
            Counter::Nyc => nyc::read_arguments(&arguments, text),
            Counter::Istanbul => istanbul::read_arguments(&arguments),
            Counter::Tap => {
                self.tap.as_ref()?.read_arguments(word.text, &arguments, &text[end..])?
            }
        };
        Some(Call {
            counter,
            program: word.text.to_owned(),
            range: word.offset..end,
            action,
            flags,
        })
    }
}

fn holds_commands(path: &RelPath) -> bool {
    text_kind(path) == Some(TextKind::Commands)
}

/// Any program may start another, so this only rules out the name of a script, a package or a value.
fn may_be_program(word: &Word<'_>, text: &str) -> bool {
    let Some(counter) = Counter::named_by(word.text) else { return false };
    let command = word.command_before();
    let is_part_of_a_name = command.ends_with(':') || text[word.range().end..].starts_with(':');
    let is_value = word.previous.starts_with('-')
        && !matches!(word.previous, "-" | "--" | "-y" | "--yes" | "--no-install")
        && !word.text.contains('/')
        && !word.starts_command();
    // Only tap does anything without arguments, but `NYC = nyc` may get some later.
    let is_idle = counter != Counter::Tap
        && arguments_of(word, text).is_empty()
        && !command.trim_end().ends_with('=');
    !(is_part_of_a_name || is_value || is_idle || takes_names(command))
}

/// For the start of a command such as `npm install`, or of a line of YAML such as `packages: a`.
fn takes_names(command: &str) -> bool {
    const PROGRAMS: &str = "add echo grep i install list ls npm-run-all remove rm run run-p run-s \
        run-script uninstall";
    const COMMAND_KEYS: [&str; 6] = ["cmd", "command", "run", "script", "success", "test"];
    let own = command.rsplit(" -- ").next().unwrap_or(command);
    let first = own.split_whitespace().find(|it| *it != "-");
    let key = first.and_then(|it| it.strip_suffix(':'));
    key.is_some_and(|key| !COMMAND_KEYS.iter().any(|it| key.contains(it)))
        || own.split_whitespace().any(|it| PROGRAMS.split(' ').any(|program| program == it))
}
