//! The modules that a text names, when nothing is known of its syntax.
//!
//! ```text
//! CMD ["node", "--inspect", "/app/server"]      runs server.js
//! run: node -e "require('./lib/check')()"       requires lib/check.js
//! cp $ROOT/lib/a.js out/                        mentions lib/a.js
//! ```

use std::mem;

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;
use regraft_js::project::script::{Word, lines, words};
use regraft_js::tools::{self, lambda, pm2, runtimes};

use super::Survey;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Node starts at it.
    Run,
    /// pm2 starts it.
    Launched,
    Required,
    /// A host imports it, and calls one of its exports.
    Handler,
    /// Something other than Node's loader runs its text.
    Evaluated,
    /// It goes into an archive, and `package.json` does not.
    Packed,
    /// It is given to a command or a setting that is not known.
    Passed,
    /// It is given to a command that only reads or moves it, or it is one of several that may be meant.
    Read,
    /// It stands alone on its line, as in a list of paths to watch.
    Listed,
}

pub struct Naming {
    pub module: ModuleId,
    pub role: Role,
    pub is_by_glob: bool,
    pub offset: u32,
}

const RUNNERS: &[&str] = &["node", "nodejs", "nodemon", "node-dev", "forever", "supervisor"];
const OTHER_ENGINES: &[&str] =
    &["mongo", "mongosh", "phantomjs", "casperjs", "osascript", "cscript"];
const FILE_COMMANDS: &[&str] =
    &["cat", "chmod", "cp", "diff", "git", "grep", "ln", "ls", "mv", "rm", "tar", "wc", "zip"];
/// Their values are completed as `require` would.
const ENTRY_KEYS: &[&str] = &["main", "script", "entry", "entrypoint"];

impl Survey<'_> {
    pub fn namings(&self, file: &RelPath, text: &str) -> Vec<Naming> {
        let graph = self.graph;
        let mut folders = vec![file.parent(), graph.package(graph.owner_of(file)).folder.clone()];
        let blank = Command {
            is_pm2: pm2::is_process_file(file),
            is_in_action: runtimes::is_action(file),
            ..Command::default()
        };
        let (mut command, mut continues) = (blank, false);
        // The last word that is no option. In a YAML list, it is on an earlier line.
        let (mut found, mut lead) = (Vec::new(), "");
        for (at, line) in lines(text).filter(|(_, line)| !line.trim_start().starts_with('#')) {
            if !mem::replace(&mut continues, line.trim_end().ends_with('\\')) {
                command = blank;
            }
            for word in words(line).map(|word| word.with_text(word.text.trim_matches('\\'))) {
                if word.text.starts_with('-') || matches!(word.text, "" | "[" | "]") {
                    continue;
                }
                if matches!(lead, "cd" | "working-directory" | "cwd" | "CodeUri") {
                    self.add_folder(word.text, &mut folders);
                }
                let role = command.role_of(&word, lead, line);
                let offset = at + word.offset as u32;
                let (modules, is_sure) = self.named_by(&word, lead, role, &folders);
                let is_linted =
                    || word.text.contains('.') && tools::is_lint_command(word.command_before());
                let is_only_read =
                    role == Role::Passed && !modules.is_empty() && (!is_sure || is_linted());
                let role = if is_only_read { Role::Read } else { role };
                let is_by_glob = word.is_glob() && !word.text.contains('$');
                found.extend(modules.into_iter().map(|module| Naming {
                    module,
                    role,
                    is_by_glob,
                    offset,
                }));
                command.take(word.text);
                if !is_part_of_options(&word, line) {
                    lead = word.text;
                }
            }
        }
        found
    }

    /// After `cd server`, later paths may start there. The first two folders are those of the file.
    fn add_folder(&self, path: &str, folders: &mut Vec<RelPath>) {
        for folder in [folders[0].join(path), folders[1].join(path)].into_iter().flatten() {
            if !self.graph.inside(&folder).is_empty() && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }

    /// Also says whether each of them is meant for certain.
    fn named_by(
        &self,
        word: &Word<'_>,
        lead: &str,
        role: Role,
        folders: &[RelPath],
    ) -> (Vec<ModuleId>, bool) {
        let graph = self.graph;
        let text = lambda::handler_file(lead, word.text)
            .filter(|_| role == Role::Handler)
            .unwrap_or(word.text);
        let is_completed =
            matches!(role, Role::Run | Role::Launched | Role::Required | Role::Handler)
                || ENTRY_KEYS.contains(&lead);
        if (!is_completed && !text.contains(['.', '/'])) || text.contains("node_modules") {
            return (Vec::new(), true);
        }
        let in_folder = |folder: &RelPath| match folder.join(text) {
            _ if word.is_glob() && text.ends_with(['s', '}']) => word.modules(graph, folder),
            Some(path) if is_completed && let Some(source) = self.source_of(&path) => vec![source],
            _ if is_completed => Word::whole(text, "main").modules(graph, folder),
            Some(path) => self.modules_at(&path, text.contains('/')),
            None => Vec::new(),
        };
        let mut modules: Vec<_> = folders.iter().flat_map(in_folder).collect();
        modules.sort_unstable();
        modules.dedup();
        if !modules.is_empty() {
            return (modules, true);
        }
        let modules = self.ending_like(text, is_completed);
        let is_sure = modules.len() == 1;
        (modules, is_sure)
    }

    /// The file itself, or the sources that it is compiled from.
    fn modules_at(&self, path: &RelPath, may_lack_extension: bool) -> Vec<ModuleId> {
        let completed = || RelPath::new(&format!("{path}.js")).filter(|_| may_lack_extension);
        match self.graph.id_of(path).or_else(|| self.graph.id_of(&completed()?)) {
            Some(id) => vec![id],
            None if path.extension() == "js" => self.source_of(path).into_iter().collect(),
            None => Vec::new(),
        }
    }

    /// For a path from a folder that is not known: `/srv/app/lib/a.js`, `$DIR/../lib/a.js`, `a.js`.
    fn ending_like(&self, path: &str, is_completed: bool) -> Vec<ModuleId> {
        let is_url = path.starts_with("//");
        let path = if is_completed && !path.ends_with("js") { &format!("{path}.js") } else { path };
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_plain =
            |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(['$', '}']);
        let tail = path
            .rsplit('/')
            .take_while(is_plain)
            .fold(String::new(), |end, part| format!("/{part}{end}"));
        let has_unknown_start = path.starts_with(['/', '~']) || path.contains(['$', '}', '%']);
        let fits = |id: &ModuleId| {
            format!("/{}", self.graph.module(*id).path).ends_with(&tail)
                || (has_unknown_start && path.ends_with(&format!("/{}", self.path_in_package(*id))))
        };
        let candidates = if is_url || tail.is_empty() || !name.contains('.') {
            &[]
        } else {
            self.files_named(name)
        };
        let found: Vec<_> = candidates.iter().copied().filter(fits).collect();
        // `/app/server.js` may be `src/server.js`, once an image has flattened the folders.
        if found.is_empty() && has_unknown_start && is_completed {
            candidates.to_vec()
        } else {
            found
        }
    }
}

/// The `./a` of `-r ./a`, the `4096` of `--max-old-space-size=4096`, or `$FLAGS`.
fn is_part_of_options(word: &Word<'_>, line: &str) -> bool {
    matches!(word.previous, "-r" | "--require" | "--import" | "--env-file" | "--watch")
        || (word.previous.starts_with('-') && line[..word.offset].ends_with('='))
        || (word.text.starts_with('$') && !word.text.contains('/'))
}

/// `zip -r function.zip index.js lib`
fn is_packed_alone(word: &Word<'_>, line: &str) -> bool {
    let before = word.command_before();
    before.contains("zip ")
        && !before.contains(" -x")
        && !line.contains("package.json")
        && !line.contains("package*")
}

/// What the earlier words of a line say.
#[derive(Clone, Copy, Default)]
struct Command {
    has_words: bool,
    is_pm2: bool,
    is_in_action: bool,
    only_reads: bool,
}

impl Command {
    fn take(&mut self, word: &str) {
        self.has_words |= !matches!(word, "paths" | "paths-ignore") && !word.ends_with("js");
        self.is_pm2 |= pm2::is_command(word);
        self.only_reads |= FILE_COMMANDS.contains(&word);
    }

    fn role_of(&self, word: &Word<'_>, lead: &str, line: &str) -> Role {
        let program = lead.rsplit('/').next().unwrap_or(lead);
        let is_input = line[..word.offset].trim_end().ends_with(" <");
        if word.is_preloaded() && !self.only_reads || lead == "require" {
            Role::Required
        } else if OTHER_ENGINES.contains(&program) || (RUNNERS.contains(&program) && is_input) {
            Role::Evaluated
        } else if self.only_reads && is_packed_alone(word, line) {
            Role::Packed
        } else if RUNNERS.contains(&program)
            || (self.is_in_action && matches!(lead, "main" | "pre" | "post"))
        {
            Role::Run
        } else if self.is_pm2 && (lead == "script" || lead == "start" || pm2::is_command(lead)) {
            Role::Launched
        } else if lambda::handler_file(lead, word.text).is_some() && !word.text.ends_with("js") {
            Role::Handler
        } else if !self.has_words || lead == "hashFiles" {
            Role::Listed
        } else if self.only_reads {
            Role::Read
        } else {
            Role::Passed
        }
    }
}
