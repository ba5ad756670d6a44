//! `regraft serve`.

use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_server::jobs::Jobs;
use regraft_server::mcp::{HttpServer, Token, Tools, serve_stdio};

use super::args::ServeArgs;
use super::client_config;
use super::terminal::{self, Page};
use super::up::{self, Ready};

pub fn run(args: &ServeArgs) -> Result<()> {
    super::log::start();
    let location = Location::find(&args.engine.workspace)?;
    let patches = args.folders.open(&location.repository)?;
    let route = args.jobs.route()?;

    let mut banner = Page::for_stderr();
    banner.line(&format!("Workspace  {}", location.root.display()));
    banner.line(&format!("Patches    {}", patches.patch_dir.path().display()));
    banner.line(&format!("State      {}", patches.state_dir.folder()?.path().display()));
    if let Some(address) = route.redis() {
        banner.line(&format!("Queue      Redis at {address}"));
    }

    let token =
        (!args.stdio && !args.no_auth).then(|| Token::obtain(&patches.state_dir)).transpose()?;
    let bind = || HttpServer::bind(args.listen, &args.allow_host, token.clone());
    let http = (!args.stdio).then(bind).transpose()?;

    let _kept = patches.patch_dir.lock_against_cleaning();
    let settings = args.engine.settings(&location.root, &location.git)?;
    let confinement = &args.engine.confinement;
    let confined =
        confinement.enter_as_server(&location, &settings, Some(&patches), route.redis())?;
    for folder in &settings.log_folders {
        banner.line(&format!("Logs       {}", folder.display()));
    }
    banner.line(&format!("Sandbox    {}", confined.layers));
    if http.is_none() {
        banner.line("Serving on stdin and stdout. Client configuration:");
        banner.lines(&client_config::stdio(&settings, args.folders.patch_dir.chosen()));
    }

    // Last, so that a server that cannot start takes up no job.
    let jobs = Arc::new(Jobs::start(&settings, patches, args.jobs.limits(), route)?);
    let tools = Tools::new(jobs.clone(), args.jobs.pace());
    let result = match http {
        None => serve_stdio(tools, || banner.print_to_stderr()),
        Some(server) if up::is_part() => {
            let ready = Ready {
                url: server.url(),
                token: token.as_ref().and_then(Token::generated_secret).map(str::to_owned),
                facts: vec![("Server".into(), confined.layers.in_short())],
            };
            server.serve(tools, || ready.report())
        }
        Some(server) => {
            let config = introduce(&server.url(), token.as_ref(), &mut banner);
            server.serve(tools, || {
                banner.print_to_stderr();
                // Clients can be served whether or not anyone reads this.
                let _ = terminal::print(&config);
            })
        }
    };
    jobs.workers().stop_and_wait();
    confined.outcome().and(result)
}

/// Returns the configuration for the server's clients.
fn introduce(url: &str, token: Option<&Token>, banner: &mut Page) -> String {
    banner.line(&format!("Token      {}", token.map_or_else(|| "none".into(), Token::source)));
    banner.line(&format!("Listening  {url}"));
    banner.line(&format!("OpenClaw   {}", client_config::openclaw(url, token)));
    banner.line("Configuration for other clients:");
    client_config::http(url, token)
}
