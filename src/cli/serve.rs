//! `regraft serve`.

use super::args::ServeArgs;
use super::client_config;
use super::terminal::{self, Page};
use crate::error::Result;
use crate::mcp::{HttpServer, Token, Tools, serve_stdio};
use crate::workspace::Location;

pub fn run(args: &ServeArgs) -> Result<()> {
    super::log::start();
    let location = Location::find(&args.workspace)?;
    let patches = args.folders.open(&location.repository)?;

    let mut banner = Page::for_stderr();
    banner.line(&format!("Workspace  {}", location.root.display()));
    banner.line(&format!("Patches    {}", patches.patch_dir.path().display()));

    if args.stdio {
        banner.line("Serving on stdin and stdout. Client configuration:");
        banner.lines(&client_config::stdio(&location.root, args.folders.patch_dir.chosen()));
        return serve_stdio(Tools::new(location, patches)?, || banner.print_to_stderr());
    }

    let token = (!args.no_auth).then(|| Token::obtain(&patches.state_dir)).transpose()?;
    let server = HttpServer::bind(args.listen, &args.allow_host, token.clone())?;
    let url = server.url();
    let token_source = token.as_ref().map_or_else(|| "none".into(), Token::source);
    banner.line(&format!("Token      {token_source}"));
    banner.line(&format!("Listening  {url}"));
    banner.line(&format!("OpenClaw   {}", client_config::openclaw(&url, token.as_ref())));
    banner.line("Configuration for other clients:");
    let config = client_config::http(&url, token.as_ref());

    server.serve(Tools::new(location, patches)?, || {
        banner.print_to_stderr();
        // Clients can be served whether or not anyone reads this.
        let _ = terminal::print(&config);
    })
}
