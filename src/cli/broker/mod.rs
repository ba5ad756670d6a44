//! `regraft broker`.

pub mod args;
mod changes;
mod listing;
mod review;

use std::io::{self, IsTerminal};
use std::path::Path;

use regraft_base::error::Result;
use regraft_base::wording::count;
use regraft_broker::view::Summary;
use regraft_broker::{Actor, Broker, BrokerError, Flags, Inbox, LastRun, ReviewServer};
use regraft_host::sandbox::{Jail, SandboxError};

use self::args::{BrokerArgs, BrokerCommand, DeliveryArgs, RunArgs};
use self::review::Depth;
use super::terminal::{self, Page};
use super::up::{self, Ready};

/// Only for the sake of the message: it is the kernel that keeps the command out.
pub fn refuse_in_sandbox() -> Result<()> {
    match std::env::var_os(super::SANDBOX_MARK) {
        Some(_) => Err(SandboxError::BrokerInside.into()),
        None => Ok(()),
    }
}

pub fn run(args: &BrokerArgs) -> Result<()> {
    refuse_in_sandbox()?;
    let mut flags =
        Flags { patch_dir: args.patch_dir.chosen().map(Path::to_owned), ..Flags::default() };
    let open =
        |flags, last_run| Broker::open(&args.repo, args.broker_dir.chosen(), flags, last_run);
    match &args.command {
        BrokerCommand::Run(run) => {
            let flags = Flags { config: run.config.clone(), choices: run.choices.clone(), ..flags };
            return serve(open(flags, LastRun::Ignore)?, run);
        }
        BrokerCommand::Approve(it) | BrokerCommand::Revert(it) => {
            flags.choices.deliver = it.deliver
        }
        _ => {}
    }
    let broker = open(flags, LastRun::Follow)?;
    let mut note = Page::for_stderr();
    match broker.catch_up()? {
        Inbox::TakenIn => {}
        Inbox::AwaitsCheck(_) if matches!(args.command, BrokerCommand::Approve(_)) => {}
        Inbox::Busy => note.line("The broker is busy with a patch, so the inbox was not looked at. A decision waits for it."),
        Inbox::AwaitsCheck(waiting) => note.line(&format!("`regraft broker run` has to check {} first.", count(waiting, "submission"))),
    }
    note.print_to_stderr();

    let mut page = Page::for_stdout();
    match &args.command {
        BrokerCommand::Run(_) => unreachable!("it has returned above"),
        BrokerCommand::List { json } => listing::queue(&broker, *json, &mut page)?,
        BrokerCommand::Log { id, json } => {
            listing::log(&broker.events(id.as_deref())?, *json, &mut page)
        }
        BrokerCommand::Show { id, stat, all } => {
            let depth = if *stat {
                Depth::Stat
            } else if *all {
                Depth::All
            } else {
                Depth::Grouped
            };
            review::show(&broker, id, depth, &mut page)?
        }
        BrokerCommand::Approve(args) => review::outcome(&approve(&broker, args)?, &mut page),
        BrokerCommand::Revert(args) => review::outcome(&revert(&broker, args)?, &mut page),
        BrokerCommand::Retry { id } => {
            review::outcome(&broker.retry(id, Actor::Terminal)?, &mut page)
        }
        BrokerCommand::Reject { id, reason } => {
            review::outcome(&broker.reject(id, reason, Actor::Terminal)?, &mut page);
        }
    }
    terminal::print(page.as_str()).map(drop)
}

fn serve(broker: Broker, args: &RunArgs) -> Result<()> {
    super::log::start();
    let mut server = ReviewServer::bind(broker, args.listen, &args.allow_host)?;
    let layers = args.sandbox.enter(|| server.confine())?;
    let broker = server.broker();
    let mut banner = Page::for_stderr();
    banner.line(&format!("Repository  {}", broker.repository().display()));
    banner.line(&format!("Patches     {}", broker.patch_dir().display()));
    banner.line(&format!("Store       {}", broker.dir().display()));
    let mut facts = vec![("Approving".to_owned(), format!("will {}", broker.destination()?))];
    let describe =
        |jail: &Jail| if up::is_part() { "in a sandbox".into() } else { jail.describe() };
    facts.extend(
        broker.describe_checks(describe)?.into_iter().map(|line| ("Check".to_owned(), line)),
    );
    for (label, line) in &facts {
        banner.line(&format!("{label:12}{line}"));
    }
    banner.line(&format!("Sandbox     {layers}"));
    banner.line("Open this link to review. Whoever has it can approve, so keep it from agents:");
    if up::is_part() {
        facts.push(("Broker".to_owned(), layers.in_short()));
        let ready = Ready { url: server.login_url(), token: None, facts };
        return server.serve(|| ready.report());
    }
    let link = server.login_url() + "\n";
    server.serve(|| {
        banner.print_to_stderr();
        // The page can be served whether or not anyone reads this.
        let _ = terminal::print(&link);
    })
}

fn approve(broker: &Broker, args: &DeliveryArgs) -> Result<Summary> {
    let detail = broker.approvable(&args.id)?;
    let mut page = Page::for_stderr();
    review::heading(&detail.summary, &mut page);
    review::warnings(&detail, &mut page);
    let (Some(approval), Some(effect)) = (&detail.approval, &detail.effect) else {
        return Err(BrokerError::NotAsShown(detail.summary.id).into());
    };
    if args.yes {
        page.line(&format!("Approving will {effect}."));
    }
    confirm(page, &format!("Approve it, and {effect}?"), args.yes)?;
    broker.approve(detail.summary.id.as_str(), approval, Actor::Terminal)
}

fn revert(broker: &Broker, args: &DeliveryArgs) -> Result<Summary> {
    let summary = broker.revertible(&args.id)?;
    let mut page = Page::for_stderr();
    review::heading(&summary, &mut page);
    confirm(page, "Roll it back with a new commit?", args.yes)?;
    broker.revert(summary.id.as_str(), Actor::Terminal)
}

/// `context` is shown whether or not the question has to be asked.
fn confirm(mut context: Page, question: &str, is_answered: bool) -> Result<()> {
    let can_ask = !is_answered && io::stdin().is_terminal();
    if can_ask {
        context.plain(question).plain(" [y/N] ");
    }
    context.print_to_stderr();
    let mut answer = String::new();
    let says_yes = can_ask
        && io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes");
    if is_answered || says_yes { Ok(()) } else { Err(BrokerError::NotConfirmed.into()) }
}
