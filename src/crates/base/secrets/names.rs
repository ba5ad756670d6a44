//! The files that no tool may open.

use super::settings::{TOKEN_FILES, holds_tokens};
use crate::edit::RelPath;

const NAMES: &[&str] = &[
    ".boto",
    ".dev.vars",
    ".dockercfg",
    ".env",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".terraformrc",
    ".vault-token",
    "_netrc",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const EXTENSIONS: &[&str] =
    &["env", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate"];
const FOLDERS: &[&str] = &[".aws", ".git", ".gnupg", ".kube", ".ssh"];
const TEMPLATES: &[&str] = &["example", "sample", "template"];
const HARMLESS_EXTENSIONS: &[&str] = &["cjs", "cts", "js", "jsx", "mjs", "mts", "pub", "ts", "tsx"];
/// What is put after the name of a copy, besides a number.
const COPY_MARKS: &[&str] =
    &["backup", "bak", "bk", "copy", "local", "old", "orig", "save", "swo", "swp", "tmp"];
const SEPARATORS: [char; 4] = ['.', '-', '_', ' '];

/// A source file with no hidden name on its way, in a spelling that every system reads alike.
pub fn is_plain_script(path: &RelPath) -> bool {
    let mut previous = b'/';
    let mut is_plain = |byte: u8| match (std::mem::replace(&mut previous, byte), byte) {
        (b'/', b'.') => false,
        _ => byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'.' | b'-' | b'_'),
    };
    HARMLESS_EXTENSIONS.contains(&path.extension()) && path.as_str().bytes().all(&mut is_plain)
}

pub fn is_credential(path: &RelPath) -> bool {
    if is_plain_script(path) {
        return false;
    }
    let is_closed = |folder: &str| FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(folder));
    // The rest of a project's `.docker` is Dockerfiles.
    let is_docker_login = format!("/{path}").to_ascii_lowercase().ends_with("/.docker/config.json");
    path.as_str().split('/').any(is_closed)
        || is_docker_login
        || (!holds_tokens(path) && is_secret_name(&path.file_name().to_ascii_lowercase()))
}

/// As much of [`is_credential`] as a list of names can say. `.git` stays open, for git to work.
pub fn credential_patterns() -> Vec<String> {
    let folders = FOLDERS.iter().filter(|name| **name != ".git");
    let mut patterns: Vec<_> =
        NAMES.iter().chain(TOKEN_FILES).chain(folders).map(|it| it.to_string()).collect();
    patterns.push(".env.*".into());
    patterns.extend(EXTENSIONS.iter().map(|extension| format!("*.{extension}")));
    patterns.extend(TEMPLATES.iter().chain(&["d.ts"]).map(|ending| format!("!.env.{ending}")));
    patterns
}

fn is_secret_name(name: &str) -> bool {
    let name = original(name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_template = name.rsplit(SEPARATORS).next().is_some_and(|it| TEMPLATES.contains(&it))
        || (extension == "env" && TEMPLATES.contains(&stem.trim_start_matches('.')));
    // Tokens are masked only under the usual name, so a variant of that is closed.
    let is_variant = NAMES.iter().chain(TOKEN_FILES).any(|known| {
        name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
    });
    (is_variant || EXTENSIONS.contains(&extension))
        && !is_template
        && !HARMLESS_EXTENSIONS.contains(&extension)
}

/// The name that a backup was made from.
fn original(name: &str) -> &str {
    let mut name = name.trim_matches(['~', '#']);
    while let Some((rest, mark)) = name.rsplit_once(SEPARATORS)
        && (COPY_MARKS.contains(&mark) || mark.bytes().all(|byte| byte.is_ascii_digit()))
    {
        name = rest;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_secrets_from_sources() {
        let check = |text| is_credential(&RelPath::new(text).unwrap());
        let secrets = ".env app/.env.production tls/server.KEY .git/config .envrc prod.env \
            .env-local .dev.vars .dev.vars.staging .ENV.local .npmrc.bak .npmrc~ .yarnrc.yml.orig \
            id_rsa.bak id_ed25519_work server.key.2024-01-31 prod.env.local #.env# \
            AuthKey.p8 terraform.tfstate.backup .kube/config a/.docker/config.json";
        for secret in secrets.split(' ') {
            assert!(check(secret), "{secret}");
        }
        let sources = ".env.example .env.local.sample example.env env.js .env.d.ts prod.env.js \
            lib/key.js .github/x.yml .npmrc .yarnrc.yml id_rsa.pub .environment env notes.bak \
            .docker/Dockerfile";
        for source in sources.split(' ') {
            assert!(!check(source), "{source}");
        }
    }
}
