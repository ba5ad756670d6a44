//! `regraft serve`.

use std::sync::Arc;

use super::args::ServeArgs;
use super::client_config;
use super::terminal::{self, Page};
use crate::error::Result;
use crate::jobs::{Jobs, Route};
use crate::mcp::{HttpServer, Token, Tools, serve_stdio};
use crate::workspace::Location;

pub fn run(args: &ServeArgs) -> Result<()> {
    super::log::start();
    let location = Location::find(&args.engine.workspace)?;
    let patches = args.folders.open(&location.repository)?;
    let route = args.jobs.route()?;

    let mut banner = Page::for_stderr();
    banner.line(&format!("Workspace  {}", location.root.display()));
    banner.line(&format!("Patches    {}", patches.patch_dir.path().display()));
    banner.line(&format!("State      {}", patches.state_dir.folder()?.path().display()));
    if let Route::Redis { address, .. } = &route {
        banner.line(&format!("Queue      Redis at {address}"));
    }

    let http = if args.stdio {
        banner.line("Serving on stdin and stdout. Client configuration:");
        banner.lines(&client_config::stdio(&location.root, args.folders.patch_dir.chosen()));
        None
    } else {
        let token = (!args.no_auth).then(|| Token::obtain(&patches.state_dir)).transpose()?;
        Some(listen(args, token.as_ref(), &mut banner)?)
    };

    // Last, so that a server that cannot start takes up no job.
    let settings = args.engine.settings(&location.root);
    let jobs = Arc::new(Jobs::start(&settings, patches, args.jobs.limits(), route)?);
    let tools = Tools::new(jobs.clone(), args.jobs.pace());
    let result = match http {
        None => serve_stdio(tools, || banner.print_to_stderr()),
        Some((server, config)) => server.serve(tools, || {
            banner.print_to_stderr();
            // Clients can be served whether or not anyone reads this.
            let _ = terminal::print(&config);
        }),
    };
    jobs.workers().stop_and_wait();
    result
}

/// The server, and the configuration for its clients.
fn listen(
    args: &ServeArgs,
    token: Option<&Token>,
    banner: &mut Page,
) -> Result<(HttpServer, String)> {
    let server = HttpServer::bind(args.listen, &args.allow_host, token.cloned())?;
    let url = server.url();
    banner.line(&format!("Token      {}", token.map_or_else(|| "none".into(), Token::source)));
    banner.line(&format!("Listening  {url}"));
    banner.line(&format!("OpenClaw   {}", client_config::openclaw(&url, token)));
    banner.line("Configuration for other clients:");
    Ok((server, client_config::http(&url, token)))
}
