//! Configurations to paste into an MCP client.

use std::env;
use std::path::{self, Path};

use regraft_server::jobs::EngineSettings;
use regraft_server::mcp::{TOKEN_VARIABLE, Token};
use serde_json::{Value, json};

use super::terminal::shell_command;

/// Shows a generated token, which the user has yet to see, and never one that they supplied.
pub fn http(url: &str, token: Option<&Token>) -> String {
    let mut server = json!({ "type": "http", "url": url });
    if let Some(token) = token {
        server["headers"] = headers(token.generated_secret());
    }
    document(&server)
}

/// This one goes to the log, so it never holds the token. Without `transport`, OpenClaw would use
/// legacy HTTP+SSE, which holds a connection open.
pub fn openclaw(url: &str, token: Option<&Token>) -> String {
    let mut server = json!({ "url": url, "transport": "streamable-http" });
    if token.is_some() {
        server["headers"] = headers(None);
    }
    shell_command(["openclaw", "mcp", "set", "regraft", &server.to_string()])
}

/// For each common client, a command or the lines for its settings.
pub fn instructions(url: &str, secret: Option<&str>) -> [(&'static str, String); 6] {
    let headers = headers(secret);
    let bearer = headers["Authorization"].as_str().unwrap_or_default();
    let add = |start| {
        format!("{start} --transport http regraft {url} --header \"Authorization: {bearer}\"")
    };
    let vs_code = json!({ "name": "regraft", "type": "http", "url": url, "headers": headers });
    let openclaw = json!({ "url": url, "transport": "streamable-http", "headers": headers });
    let cursor = json!({ "mcpServers": { "regraft": { "url": url, "headers": headers } } });
    let codex = match secret {
        Some(_) => format!(
            "add to ~/.codex/config.toml:\n[mcp_servers.regraft]\nurl = \"{url}\"\nhttp_headers = {{ Authorization = \"{bearer}\" }}"
        ),
        None => {
            format!("codex mcp add regraft --url {url} --bearer-token-env-var {TOKEN_VARIABLE}")
        }
    };
    [
        ("Claude Code", add("claude mcp add")),
        ("Codex", codex),
        ("Cursor", format!("in ~/.cursor/mcp.json: {cursor}")),
        // By default it would put the token into the repository.
        ("Gemini CLI", add("gemini mcp add --scope user")),
        ("OpenClaw", format!("openclaw mcp set regraft '{openclaw}'")),
        ("VS Code", format!("code --add-mcp '{vs_code}'")),
    ]
}

pub fn stdio(settings: &EngineSettings, patch_dir: Option<&Path>) -> String {
    // The client will start the server from some other folder.
    let absolute = |path: &Path| {
        path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
    };
    let program = env::current_exe().map_or_else(|_| "regraft".into(), |path| absolute(&path));
    let mut args =
        vec!["serve".into(), "--stdio".into(), "--workspace".into(), absolute(&settings.workspace)];
    args.extend(settings.allowed.iter().flat_map(|dir| ["--allow-read".into(), absolute(dir)]));
    args.extend(settings.log_folders.iter().flat_map(|dir| ["--logs".into(), absolute(dir)]));
    args.extend(patch_dir.into_iter().flat_map(|dir| ["--patch-dir".into(), absolute(dir)]));
    document(&json!({ "command": program, "args": args }))
}

fn headers(secret: Option<&str>) -> Value {
    let variable = format!("${{{TOKEN_VARIABLE}}}");
    json!({ "Authorization": format!("Bearer {}", secret.unwrap_or(&variable)) })
}

fn document(server: &Value) -> String {
    format!("{:#}\n", json!({ "mcpServers": { "regraft": server } }))
}
