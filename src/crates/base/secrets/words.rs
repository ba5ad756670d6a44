//! The words that the rules go by, in files and in logs.

// In names and values.

/// These can follow the word that counts, as in `SECRET_KEY_BASE` and `client-key-data`.
pub const QUALIFIERS: &[&str] = &[
    "b", "base", "confirm", "confirmation", "data", "dev", "development", "hash", "hex", "live",
    "local", "new", "old", "plain", "prod", "production", "raw", "staging", "str", "string", "test",
    "val", "value",
];
pub const PASSWORDS: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "requirepass", "masterauth",
];
pub const TOKENS: &[&str] = &["token", "apikey", "accesskey", "secretkey", "privatekey"];
pub const SECRET_KEYS: &[&str] = &[
    "access", "account", "admin", "api", "app", "auth", "client", "consumer", "crypto", "deploy",
    "encryption", "hmac", "jwt", "license", "master", "priv", "private", "role", "secret",
    "service", "session", "shared", "signing", "subscription",
];
/// Before `key` or `token`, these say that it is for anyone to see.
pub const OPEN: &[&str] = &[
    "cache", "idempotency", "page", "partition", "primary", "pub", "public", "publishable", "row",
    "site", "sort",
];
/// What a setting has in the place of a secret.
pub const STAND_INS: &[&str] = &[
    "any", "bar", "boolean", "changeit", "false", "foo", "inherit", "nil", "no", "none", "null",
    "number", "off", "on", "optional", "pass", "passwd", "password", "pw", "pwd", "required",
    "secret", "string", "test", "todo", "token", "true", "undefined", "yes",
];
pub const PLACEHOLDER_PARTS: &[&str] = &[
    "example", "your", "xxxx", "changeme", "change-me", "change_me", "placeholder", "replace",
    "redacted", "insert", "dummy", "***", "...",
];
pub const SAMPLE_PARTS: &[&str] = &[
    "pass", "secret", "test", "fake", "mock", "sample", "demo", "foo", "bar", "abc", "123", "token",
    "valid", "wrong",
];
/// A dependency's version, a file, or an address where the secret is kept.
pub const REFERENCES: &[&str] = &[
    "$", "{{", "<", "%", "#{", "./", "../", "~/", "!Ref", "!Sub", "!vault", "@", "arn:", "catalog:",
    "env:", "file:", "git+", "github:", "http://", "https://", "link:", "npm:", "op://",
    "process.env", "secrets.", "var.", "vault:", "workspace:", "data.", "local.",
];
/// After a secret's word, these name something about it: `TOKEN_URL`, `passwordField`.
pub const DESCRIPTIONS: &[&str] = &[
    "addr", "address", "algo", "algorithm", "alias", "alphabet", "arn", "at", "audience",
    "characters", "chars", "charset", "checksum", "class", "contract", "count", "digest", "dir",
    "duration", "endpoint", "env", "error", "etag", "expiration", "expires", "expiry", "field",
    "file", "fingerprint", "format", "header", "host", "id", "ids", "issuer", "label", "len",
    "length", "lifetime", "limit", "max", "message", "method", "min", "mint", "mode", "name",
    "names", "param", "path", "pattern", "policy", "prefix", "program", "provider", "re", "ref",
    "regex", "regexp", "rounds", "selector", "sha", "size", "symbol", "timeout", "ttl", "type",
    "uri", "url", "uuid", "version",
];
/// Before `password`, these name a caption or a route.
pub const ACTIONS: &[&str] = &[
    "change", "edit", "enter", "forgot", "forgotten", "hide", "incorrect", "invalid", "missing",
    "reset", "show", "update", "wrong",
];
/// What a form calls a password.
pub const CAPTIONS: &[&str] = &[
    "adgangskode", "contraseña", "hasło", "heslo", "jelszó", "kennwort", "lösenord", "parola",
    "passe", "passord", "password", "passwort", "salasana", "secret", "senha", "wachtwoord",
    "şifre",
];
/// These make a sentence of some words.
pub const SENTENCE_WORDS: &[&str] = &[
    "a", "an", "and", "be", "for", "if", "in", "is", "not", "of", "or", "that", "the", "this", "to",
    "used", "when", "with",
];
/// What may follow `PGPASSWORD=…` on its line.
pub const COMMANDS: &[&str] = &[
    "bash", "bun", "docker", "make", "mysql", "mysqldump", "node", "npm", "npx", "pg_dump",
    "pg_restore", "pnpm", "psql", "sh", "yarn",
];

// In paths.

pub const CODE: &[&str] = &[
    "astro", "c", "cc", "cjs", "coffee", "cpp", "cs", "css", "cts", "ejs", "flow", "go", "gql",
    "graphql", "h", "hbs", "hpp", "htm", "html", "java", "js", "jsx", "kt", "less", "lua", "map",
    "mjs", "mts", "php", "prisma", "proto", "pug", "py", "rb", "rs", "sass", "scss", "snap",
    "svelte", "svg", "swift", "ts", "tsx", "vue",
];
pub const PROSE: &[&str] = &["adoc", "markdown", "md", "mdx", "rst"];
pub const LOGS: &[&str] = &["err", "har", "jsonl", "log", "ndjson", "out"];
pub const LOG_FOLDERS: &[&str] = &["_logs", "log", "logs"];
/// A path with one of these words holds made-up values, or the word for "password" in a language.
pub const SAMPLES: &[&str] = &[
    "cy", "e2e", "example", "examples", "fixture", "fixtures", "i18n", "l10n", "lang", "langs",
    "locale", "locales", "messages", "mock", "mocks", "openapi", "sample", "samples", "snapshots",
    "spec", "specs", "stories", "swagger", "template", "test", "testdata", "tests", "translation",
    "translations",
];
/// As in `en.json` and `pt-BR.yml`.
pub const LANGUAGES: &[&str] = &[
    "ar", "bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fa", "fi", "fr", "he", "hi", "hr",
    "hu", "it", "ja", "ko", "lt", "lv", "nb", "nl", "no", "pl", "pt", "ro", "ru", "sk", "sl", "sr",
    "sv", "th", "tr", "uk", "vi", "zh",
];
