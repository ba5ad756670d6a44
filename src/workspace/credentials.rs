//! The files that no tool may open.

use crate::edit::RelPath;

const NAMES: &[&str] = &[
    ".env",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".pgpass",
    ".pypirc",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const EXTENSIONS: &[&str] = &["jks", "key", "p12", "pem", "pfx"];
const FOLDERS: &[&str] = &[".aws", ".git", ".gnupg", ".ssh"];
/// `.env.NAME` holds secrets, unless `NAME` marks a template or source code.
const HARMLESS_ENV_SUFFIXES: &[&str] = &["example", "sample", "template", "js", "cjs", "mjs", "ts"];

pub fn is_credential(path: &RelPath) -> bool {
    let among = |list: &[&str], name: &str| list.iter().any(|item| item.eq_ignore_ascii_case(name));
    among(NAMES, path.file_name())
        || among(EXTENSIONS, path.extension())
        || (path.file_name().starts_with(".env.")
            && !among(HARMLESS_ENV_SUFFIXES, path.extension()))
        || path.as_str().split('/').any(|segment| among(FOLDERS, segment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_secrets_from_sources() {
        let check = |text| is_credential(&RelPath::new(text).unwrap());
        for secret in [".env", "app/.env.production", "tls/server.KEY", ".git/config"] {
            assert!(check(secret), "{secret}");
        }
        for source in [".env.example", "lib/key.js", ".github/x.yml"] {
            assert!(!check(source), "{source}");
        }
    }
}
