//! `regraft up`: `serve` and `broker run`, as two children that end together.

mod greeting;
mod part;

use std::fs::{self, File, TryLockError};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use clap::Args;
use regraft_base::error::{Result, UserError};
use regraft_base::workspace::Location;
use regraft_broker::{Choices, FORGE_TOKEN_VARIABLE};
use regraft_host::exchange::folder_name;
use regraft_host::serving::lifecycle;
use serde_json::Value;

use self::UpError::{NotStarted, OtherSettings};
use self::greeting::Greeting;
use self::part::Part;
pub use self::part::{Ready, is_part};
use super::args::{BrokerDirArg, FolderArgs};
use super::confinement::SandboxSwitch;
use super::terminal::{self, Page};

pub const EXAMPLES: &str = "\
Examples:
  regraft up                         In the repository; Ctrl-C stops it
  regraft up --check 'npm test'      Try each patch with this, instead of the checks that are found
  regraft up --deliver pr            An approval opens a pull request";

/// Below those that systems give out for outgoing connections.
const PORTS: Range<u16> = 20_000..32_000;
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Debug, Args)]
pub struct UpArgs {
    /// The folder that the agent works on
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    /// Also let the agent search the logs in this folder; can be repeated
    #[arg(long, value_name = "DIR")]
    logs: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Approval")]
    choices: Choices,
    #[command(flatten, next_help_heading = "Folders")]
    folders: FolderArgs,
    #[command(flatten, next_help_heading = "Folders")]
    broker_dir: BrokerDirArg,
    #[command(flatten)]
    sandbox: SandboxSwitch,
}

#[derive(Debug, thiserror::Error)]
enum UpError {
    #[error("cannot start the server and the broker: {0}")]
    NotStarted(io::Error),
    #[error("regraft is already up in this repository, with other settings")]
    OtherSettings,
}

impl UserError for UpError {
    fn is_refusal(&self) -> bool {
        matches!(self, Self::OtherSettings)
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::NotStarted(_) => "Run `regraft doctor` to find the cause.",
            Self::OtherSettings => "Stop it first. `regraft up` with no flags says where it is.",
        };
        remedy.into()
    }
}

pub fn run(args: &UpArgs) -> Result<ExitCode> {
    super::broker::refuse_in_sandbox()?;
    let location = Location::find(&args.workspace)?;
    let home = regraft_broker::own_folder(&location.repository, args.broker_dir.chosen())?;
    let (record, mut settings) = (home.join("up.json"), as_flags(&args.choices));
    settings.extend(args.sandbox.as_flag().map(str::to_owned));
    let lock = File::create(home.join("up.lock")).map_err(NotStarted)?;
    while let Err(error) = lock.try_lock() {
        if let TryLockError::Error(error) = error {
            return Err(NotStarted(error).into());
        }
        // The other one writes this once it is ready, and frees the lock if it fails.
        if let Some(greeting) = read(&record) {
            if !settings.is_empty() && settings != greeting.settings {
                return Err(OtherSettings.into());
            }
            return greet(&greeting, "regraft is already up").map(|()| ExitCode::SUCCESS);
        }
        thread::sleep(LOOK_EVERY);
    }
    // One that was killed has left it.
    let _ = fs::remove_file(&record);

    let usual = usual_ports(&location.repository);
    let [server_port, broker_port] = usual.map(free_or_any);
    let started = Part::start("broker", broker_arguments(args, &location, broker_port), &[])
        .and_then(|broker| {
            let server = Part::start(
                "server",
                server_arguments(args, &location, server_port),
                &[FORGE_TOKEN_VARIABLE],
            )?;
            Ok([server, broker])
        });
    let mut parts = started.map_err(NotStarted)?;
    if let [Some(mut server), Some(broker)] = parts.each_mut().map(Part::await_ready) {
        if server_port == 0 {
            let note =
                format!("{} is taken, so a client that knows it needs the new line", usual[0]);
            server.facts.push(("Port".into(), note));
        }
        let workspace = location.root.display().to_string();
        let greeting = Greeting { workspace, settings, server, broker };
        fs::write(&record, serde_json::json!(greeting).to_string()).map_err(NotStarted)?;
        // The two can be used whether or not anyone reads this.
        let on_ready = || drop(greet(&greeting, "regraft is up, until Ctrl-C"));
        lifecycle::run(on_ready, async |stop| {
            lifecycle::until(stop, LOOK_EVERY, || parts.iter_mut().any(Part::has_ended)).await;
            Ok(())
        })?;
        let _ = fs::remove_file(&record);
    }
    parts.iter_mut().for_each(Part::ask_to_stop);
    Ok(parts.map(Part::exit_code).into_iter().max().unwrap_or_default().into())
}

fn greet(greeting: &Greeting, headline: &str) -> Result<()> {
    let mut page = Page::for_stdout();
    greeting.show(headline, &mut page);
    terminal::print(page.as_str()).map(drop)
}

/// The same at each start, and most likely unlike those of the user's other repositories.
fn usual_ports(repository: &Path) -> [u16; 2] {
    let mix = |sum: usize, byte: u8| (sum * 31 + usize::from(byte)) % (PORTS.len() / 2);
    let first = PORTS.start + 2 * folder_name(repository).bytes().fold(0, mix) as u16;
    [first, first + 1]
}

fn free_or_any(port: u16) -> u16 {
    if TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() { port } else { 0 }
}

fn server_arguments(args: &UpArgs, location: &Location, port: u16) -> Vec<String> {
    let mut words = vec!["serve".into(), flag("workspace", &location.root)];
    words.extend(args.logs.iter().map(|it| flag("logs", it)));
    words.extend(args.folders.state_dir().map(|it| flag("state-dir", it)));
    words.extend(shared_arguments(args, port));
    words
}

fn broker_arguments(args: &UpArgs, location: &Location, port: u16) -> Vec<String> {
    let mut words = vec!["broker".into(), "run".into(), flag("repo", &location.repository)];
    words.extend(shared_arguments(args, port));
    words.extend(as_flags(&args.choices));
    words
}

/// Each setting has the name of its flag.
fn as_flags(choices: &Choices) -> Vec<String> {
    let (settings, mut words) = (serde_json::json!(choices), Vec::new());
    for (name, value) in settings.as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            words.extend(match value {
                Value::Null | Value::Bool(false) => None,
                Value::Bool(true) => Some(format!("--{name}")),
                Value::String(text) => Some(format!("--{name}={text}")),
                number => Some(format!("--{name}={number}")),
            });
        }
    }
    words
}

fn shared_arguments(args: &UpArgs, port: u16) -> impl Iterator<Item = String> {
    let folders =
        [("patch-dir", args.folders.patch_dir.chosen()), ("broker-dir", args.broker_dir.chosen())];
    let folders = folders.into_iter().filter_map(|(name, path)| Some(flag(name, path?)));
    let sandbox = args.sandbox.as_flag().map(str::to_owned);
    folders.chain(sandbox).chain([format!("--listen={}:{port}", Ipv4Addr::LOCALHOST)])
}

fn flag(name: &str, path: &Path) -> String {
    format!("--{name}={}", path.display())
}

fn read(record: &Path) -> Option<Greeting> {
    serde_json::from_slice(&fs::read(record).ok()?).ok()
}
