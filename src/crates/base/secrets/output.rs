//! The secrets in a log or a command's output. No code depends on it, so the rules are wide.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Captures, Regex, RegexSet, RegexSetBuilder};

use super::spans::Spans;
use super::tokens::{HOOKS, MARKS, SHORT_MARKS};
use super::values::{is_description, is_random};
use super::words::{PASSWORDS, SECRET_KEYS, TOKENS};
use super::{MASK, compile, keys};

const HEADER: &str = r"(?i:authorization|cookie)";
/// JSON inside a JSON string has its quotes escaped.
const ASSIGNED: &str = concat!(
    r#"(?:\\?["']?[ \t]*(?:=>|[:=]|\\u003[dD]|%3[dD])"#,
    // The end of a form's `user[password]`.
    r#"|(?:\]|%5[dD])(?:\\?["'] ?(?:=>|:)| =>|=|%3[dD]))[ \t]*"#,
);
/// A quote in HTML.
const ENTITY: &str = "&(?:quot|#34|#39|#x22|#x27);";
/// The start of a name that may be a secret's: `tokens`, `dbPasswordProd`.
const MENTION: &str = r"(?i:passw(?:or)?d|secret|token|(?:api|access|private)[_ -]?key)";
/// Of a list, or of Python's bytes.
const OPENER: &str = r"(?:\[ ?|b)?";
const KEY_TEXT: &str = "[A-Za-z0-9+/]";
/// One word of a shell's.
const ARGUMENT: &str = r#"('[^'\n]+'|"[^"\n]+"|[^\s'"\\=-][^\s'"\\]*)"#;
/// Each program with the short flag that takes its password.
const FLAGS: &[(&str, &str)] = &[
    (
        "(?:docker|podman|helm registry|az|oc|cf) login|mongo(?:sh|dump|restore|import|export)?",
        "-p",
    ),
    ("sshpass", "-p"),
    ("(?:redis|valkey)-cli", "-a"),
    ("sqlcmd", "-P"),
    ("ldap[a-z]+", "-w"),
    ("vercel", "-t"),
    ("keytool|jarsigner", "-(?:store|key)pass"),
];
/// What follows a password's name in a message about it, or in a type.
const NO_PASSWORDS: &[&str] = &[
    "any",
    "boolean",
    "expected",
    "incorrect",
    "invalid",
    "missing",
    "must",
    "number",
    "required",
    "string",
    "unknown",
];

/// The end of a name whose value is a secret, whatever it looks like.
fn name_pattern() -> String {
    let (words, keys) = ([PASSWORDS, TOKENS].concat().join("|"), SECRET_KEYS.join("|"));
    let others = r"pass|pwd|_pw|credentials?|_auth|signature|\bsig|\botp|\bjwt|sess(?:ion)?[_-]?id|[._]sid|_session";
    let qualifier = r"confirm(?:ation)?|repeat|again|string|binary|value|data|hash|old|new|\d";
    format!(
        r"(?:(?i:(?:{words}|{others}|(?:{keys})[_-]?key|(?:api|access|secret|license) key)(?:[_-]?(?:{qualifier}))?)|_KEY|(?:SECRET|PASSWORD|TOKEN)_[A-Z0-9_]+)"
    )
}

/// In each rule, the second group is the secret and the first leads up to it. Where two rules start
/// a secret within the same text, the earlier one counts. A group called `random` is a secret only
/// if it looks so.
fn rules() -> Vec<String> {
    let name = name_pattern();
    let mut rules = vec![
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)((?:[A-Za-z0-9+/= ]|\\[nr]){20,})".into(),
        format!(r#"(^|[\s'"])({KEY_TEXT}+=*)(?:\\n)?['" +\r]*\n.*-----END [A-Z ]*PRIVATE KEY"#),
        format!(r#"(^|[\s'"])({KEY_TEXT}{{60,76}}={{0,2}})(?:\r?$|\\n)"#),
        format!(
            r#"({name}['"],\s*(?:"?[vV]alue"?: ?)?['"]|{HEADER}['"],\s*(?:"?value"?: ?)?['"])([^'"\n]+)"#
        ),
        format!(r#"({HEADER}{ASSIGNED}{OPENER}\\?["'])([^"'\\\r\n]+)"#),
        format!(r#"({HEADER}{ASSIGNED})([^\s"'\\\[{{](?:="[^"\n]*"|[^"'\\\r\n])*)"#),
        format!(r"((?i:cookies){ASSIGNED}\{{)([^}}\n]+)"),
        // Redis clients put the command in their errors.
        r#"((?i:['"](?:auth|hello)['"],\s*"?args"?: ?\[)\s*)([^\]\n]*[^\]\s])"#.into(),
        r#"((?:"(?i:auth)"|\bAUTH) "|"auth": ?")([^\n,}]*[^\s",}])"#.into(),
        format!(
            r#"({MENTION}[\w-]*{ASSIGNED}\[\s*\\?["'])(?<random>(?:[^\]\n]|,\r?\n)*[^\]\s"'\\,])"#
        ),
        // JSON in an address, and in HTML.
        format!(r#"({name}%22%3[aA](?:%20|\+)?%22)((?:[^%\s"]|%[013-9a-fA-F]|%2[^2\s])+)"#),
        format!(r"({name}{ENTITY} ?: ?{ENTITY})((?:[^&\n]|&[^q#\n])+)"),
        format!(r#"({name}{ASSIGNED}{OPENER}\\")([^\\\n]+)"#),
        format!(r#"({name}(?:{ASSIGNED}{OPENER}| )")((?:[^"\\\n]|\\.)+)"#),
        format!(r"({name}(?:{ASSIGNED}{OPENER}| )'|IDENTIFIED BY ')([^'\n]+)"),
        format!(r"({name}{ASSIGNED}`)([^`\n]+)"),
        format!(r"(<\w*{name}>)([^<\n]+)"),
        format!(
            r#"([?&](?:[\w.-]*{name}|key|code|auth|sid|session|appid|ticket){ASSIGNED})([^\s"'\\&]+)"#
        ),
        // With nothing else on its line, or between semicolons, a value's end is known.
        format!(
            r"(^[ \t]*(?:export )?[A-Z0-9_]*{name}=|^[ \t]+[\w.-]*(?i:password|passphrase): )([^\s'\x22][^=:\r\n]*)\r?$"
        ),
        format!(r"(; ?(?i:password|pwd)=)([^;\n'\x22]+);"),
        format!(
            r#"({name}{ASSIGNED}\[?|--[a-z-]*{name} +\b|\b(?:sid|session|auth)=)([^\s"'`\\,;{{}}\[\]][^\s"'\\]*)"#
        ),
        r"(\b(?:[Bb]earer|Basic) +)([A-Za-z0-9._~+/=-]{12,})".into(),
        r#"(://[^\s:/@"']*:)([^\s"']+)@"#.into(),
        r"(://)([\w-]{20,})@".into(),
        format!(r#"(\bauth{ASSIGNED}['"]?[^\s:'"]+:)([^\s'"]+)"#),
        format!(r#"({MENTION}[\w-]*{ASSIGNED}\\?["'`]?)(?<random>[^\s"'`\\&,{{\[]+)"#),
        // JSON that was escaped more than once, or has the value on a line of its own.
        format!(r#"({name}\\{{2,}}": ?\\{{2,}}"|{name}":\r?\n[ \t]*")([^"\\\n]+)"#),
        r"((?i:/(?:reset[_-]?password|password[_-]?reset)/|\bx-auth: ))(?<random>[\w+=.-]{16,})"
            .into(),
        r"(jdbc:oracle:\w+:\w+/)([^\s@]+)@".into(),
        format!(r"({MENTION}(?: is)? )(?<random>[\w+/=-]{{20,}})"),
        format!(r"({HOOKS})([\w/:-]+)"),
        format!(r"(\b(?:{MARKS}|{SHORT_MARKS}|eyJ))([A-Za-z0-9._-]{{16,}})"),
    ];
    rules.extend(argument_rules());
    rules
}

/// Passwords on a command line.
fn argument_rules() -> Vec<String> {
    let flags =
        FLAGS.iter().map(|(program, flag)| format!(r"\b(?:{program}) (?:[^\n|;&]*? )??{flag} ?"));
    vec![
        format!("({}){ARGUMENT}", flags.collect::<Vec<_>>().join("|")),
        format!(r"(\bmysql\w* (?:[^\n|;&]*? )??-p){ARGUMENT}"),
        format!(
            r"(--(?:password|requirepass|token|api-key) +|(?:_authToken|secret_access_key) +| -pass(?:in|out)? pass:){ARGUMENT}"
        ),
        r#"(\bcurl (?:.*? )??(?:-u|--user) ?['"]?[^\s:'"]+:)([^\s'"]+)"#.into(),
    ]
}

/// One pass tells which rules match, and only those are compiled and run.
struct Rules {
    set: RegexSet,
    compiled: Vec<OnceLock<Regex>>,
}

impl Rules {
    fn new(rules: Vec<String>) -> Self {
        let mut set = RegexSetBuilder::new(&rules);
        let set = set.unicode(false).multi_line(true).dfa_size_limit(8 << 20).build();
        let compiled = rules.iter().map(|_| OnceLock::new()).collect();
        Self { set: set.expect("the rules are valid"), compiled }
    }

    fn run(&self, index: usize, text: &[u8], spans: &mut Spans) {
        let rule = self.compiled[index].get_or_init(|| compile(&self.set.patterns()[index]));
        let mut from = 0;
        while let Some(found) = rule.captures_at(text, from) {
            let value = found.get(2).expect("each rule has a value");
            from = spans.end_around(value.start()).unwrap_or_else(|| {
                spans.add_lines(text, secret(text, &found, value.range()).unwrap_or_default());
                value.end()
            });
        }
    }
}

pub fn find(text: &[u8]) -> Spans {
    static RULES: LazyLock<Rules> =
        LazyLock::new(|| Rules::new([vec![keys::start_pattern()], rules()].concat()));
    let mut spans = Spans::default();
    if RULES.set.is_match(text) {
        let matching = RULES.set.matches(text);
        matching.iter().filter(|it| *it > 0).for_each(|index| RULES.run(index, text, &mut spans));
        if matching.matched(0) {
            keys::find(text, &mut spans);
        }
    }
    spans
}

/// For scripts and the commands in a configuration.
pub fn find_arguments(text: &[u8], spans: &mut Spans) {
    static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(argument_rules()));
    RULES.set.matches(text).iter().for_each(|index| RULES.run(index, text, spans));
}

fn secret(text: &[u8], found: &Captures<'_>, mut value: Range<usize>) -> Option<Range<usize>> {
    let (before, lead) = (&text[..found.get_match().start()], &found[1]);
    // Without quotes, a value runs into the punctuation around it.
    while let [.., b',' | b';' | b'}' | b']' | b')'] = text[value.clone()]
        && !lead.ends_with(b"'")
        && !lead.ends_with(b"\"")
    {
        value.end -= 1;
    }
    let [lead, shown] = [lead, &text[value.clone()]].map(String::from_utf8_lossy);
    if found.name("random").is_some()
        && (is_description(&lead) || !shown.split([',', ' ']).any(is_random))
    {
        return None;
    }
    (!is_harmless(before, &lead, &shown)).then_some(value)
}

fn is_harmless(before: &[u8], lead: &str, value: &str) -> bool {
    let is_only = |test: fn(&u8) -> bool| value.as_bytes().iter().all(test);
    let is_whole_name = !before.last().is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    let name = lead.trim_end_matches(|it: char| !it.is_ascii_alphabetic()).to_ascii_lowercase();
    let is_prose =
        (lead.ends_with(": ") || lead == "Basic " || lead.eq_ignore_ascii_case("bearer "))
            && value.split_whitespace().all(is_word)
            && !value.starts_with("Basic ")
            && !value.starts_with("Bearer ")
            && (!(name.contains("pass") || name == "pwd")
                || NO_PASSWORDS.contains(&&*value.to_ascii_lowercase()));
    let is_result =
        is_whole_name && name == "pass" && (lead == "PASS: " || is_only(u8::is_ascii_digit));
    let is_other_word = name == "pass" && (before.ends_with(b"com") || before.ends_with(b"by"));
    let is_folder = lead == "PWD=" && value.starts_with('/');
    let is_hash = name.is_empty() && value.len() >= 60 && is_only(u8::is_ascii_hexdigit);
    let is_variable = lead == "npm_" && value.contains('_');
    // `$TOKEN`, `${{ secrets.TOKEN }}` and `$(cat token)`.
    let is_reference =
        value.trim_start_matches(['"', '\'']).strip_prefix('$').is_some_and(|name| {
            let is_name =
                |it: char| it.is_ascii_uppercase() || it.is_ascii_digit() || "_\"'".contains(it);
            name.starts_with(['{', '(']) || name.chars().all(is_name)
        });
    // `?code=404` and `?key=name`.
    let is_common = !before.ends_with(b".")
        && ["key", "code", "auth", "sid", "session", "appid", "ticket"]
            .contains(&name.trim_start_matches(['?', '&']))
        && (value.len() < 8 || is_word(value));
    let is_port = lead.starts_with("://")
        && value.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    // `POST /oauth/token: 500`
    let is_status =
        name == "token" && lead.ends_with(": ") && matches!(value.parse(), Ok(100..600_u16));
    // MySQL's `(using password: YES)`.
    let is_answer = before.ends_with(b"using ") && matches!(value, "YES" | "NO");
    let is_arrow = lead.ends_with('=') && value.trim_end_matches([' ', '[', '{']) == ">";
    // `PASSWORD_MIN_LENGTH=8`
    let is_setting = ["SECRET_", "PASSWORD_", "TOKEN_"].iter().any(|it| lead.contains(it))
        && is_description(lead)
        && !is_random(value);
    before.ends_with(b"nexpected ")
        || is_status
        || is_answer
        || is_arrow
        || is_setting
        || value.starts_with(MASK)
        || (value == "b" && lead.ends_with('='))
        || matches!(value, "" | "+" | "null" | "undefined" | "true" | "false")
        || is_prose
        || is_result
        || is_other_word
        || is_folder
        || is_hash
        || is_variable
        || is_reference
        || is_common
        || is_port
}

/// As `expired`, `Invalid` and `ECONNREFUSED` are, and a random string seldom is.
fn is_word(text: &str) -> bool {
    const MAX_BYTES: usize = 14;
    let letters = text.trim_end_matches(['.', ',', ':']).as_bytes();
    let is_all = |test: fn(&u8) -> bool| letters.iter().skip(1).all(test);
    letters.len() <= MAX_BYTES
        && letters.first().is_some_and(u8::is_ascii_alphabetic)
        && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        find(text.as_bytes()).masked(text).into_owned()
    }

    #[test]
    fn masks_the_value_and_keeps_its_name() {
        for expected in [
            "DB_PASSWORD=*** SECRET_KEY_BASE=*** STRIPE_KEY=*** GITHUB_TOKEN_2=*** next",
            r#"{"user":"a","apiKey":"***","password":["***"],"b":1}"#,
            r#"{"body":"{\"password\":\"***\"}","url":"/a?token\u003d***"}"#,
            r#"{"name":"DB_PASSWORD","value":"***"}"#,
            "{ secret: '***', auth: 'me:***', cookies: {***}, password: `***` }",
            "rawHeaders: [\n  'Cookie',\n  '***',\n  'X-Api-Key',\n  '***',\n  'Host',\n  'a'\n]",
            "GET /a?access_token=***&b=1 next=%2F%3Ftoken%3D***",
            "authorization: ***",
            "user[password]=*** user%5Bpassword%5D=*** DB_PW=***",
            r#"{"user[password]"=>"***"} {"user[password]":"***"} [password] => ***"#,
            r#"{"a":"{\\\"password\\\":\\\"***\\\"}"}"#,
            "{\"password\":\n  \"***\"} jdbc:oracle:thin:scott/***@db",
            "API key: *** Api Key = ***",
            "a=%7B%22password%22%3A%22***%22%2C%22b%22%3A1%7D",
            "{&quot;password&quot;:&quot;***&quot;,&quot;b&quot;:1}",
            "Map(2) { 'password' => '***', 'authorization' => '***' }",
            "sent Bearer *** to",
            "postgres://app:***@db:5432/a",
            "curl -u app:*** https://a",
            "curl https://a --user app:***",
            "mysql -uroot -p*** db",
            "<password>***</password> WITH PASSWORD '***' password=b'***' (password=[***])",
            "deploy --api-token *** --force",
            r#"{"password_confirmation":"***","passwordConfirm":"***","SecretString":"***"}"#,
            "GET /maps?key=***&z=3 /callback?code=***",
            "command: { name: 'auth', args: [ *** ] }",
            "+ docker login -u me -p *** registry && sshpass -p *** ssh -p 22 a",
            "+ redis-cli -h a -a *** ping",
            "mongosh -u a -p *** && openssl rsa -passin pass:***",
            "session connect.sid=*** PHPSESSID=*** _app_session=***",
            "//registry.example/:_authToken=***",
            "found ghp_*** and eyJ*** at https://***@a.example/",
            r"-----BEGIN RSA PRIVATE KEY-----***-----END",
        ] {
            assert_eq!(masked(&expected.replace(MASK, "s3cretS3cretS3cretS3cret")), expected);
        }
        for (text, expected) in [
            ("a password=-a&b,c d", "a password=*** d"),
            ("DB_PASS=1234 password: sesame", "DB_PASS=*** password: ***"),
            ("DB_PASSWORD=open sesame now\nA=1", "DB_PASSWORD=***\nA=1"),
            ("db:\n  password: open sesame\n  a: b", "db:\n  password: ***\n  a: b"),
            ("Server=a;Password=open sesame;B=1", "Server=a;Password=***;B=1"),
            ("docker login -p 'open sesame' a", "docker login -p *** a"),
            ("postgres://app:a/b@db", "postgres://app:***@db"),
            ("Cookie: theme=\"dark\"; sid=1", "Cookie: ***"),
            ("a\nLINE\nb", "a\n***\nb"),
            (
                "'LINE\\n' +\n'abc=\\n' +\n'-----END PRIVATE KEY-----'",
                "'***\\n' +\n'***\\n' +\n'-----END PRIVATE KEY-----'",
            ),
        ] {
            assert_eq!(masked(&text.replace("LINE", &"MIIE+w/z".repeat(8))), expected);
        }
    }

    #[test]
    fn masks_a_random_value_where_a_name_only_mentions_a_secret() {
        let random = "q7Zk2Vx9Lm4Rb8Tn3Wc6Yd5H";
        for expected in [
            "API_KEY_MAPS=*** next",
            r#"{"dbPasswordProd":"***","tokens":["***"],"b":1}"#,
            "GET /reset-password/*** 200 x-auth: ***",
            "using token *** as the password is ***",
        ] {
            assert_eq!(masked(&expected.replace(MASK, random)), expected);
        }
        assert_eq!(masked(&format!("apiKeys: [ '{random}', '{random}' ]")), "apiKeys: [ '***' ]");
        let list = format!("tokens: [\n  '{random}',\n  '{random}'\n]");
        assert_eq!(masked(&list), "tokens: [\n  '***\n  ***'\n]");
        let id = format!("tokenId={random}");
        assert_eq!(masked(&id), id);
    }

    #[test]
    fn leaves_what_only_looks_like_one() {
        let hash = format!("sha256 {}", "ab12".repeat(16));
        for text in [
            "Unexpected token: }a",
            "pass: 12",
            "PASS: TestCart in PWD=/home/a",
            "token=null",
            "POST /oauth/token: 500 Internal Server Error",
            "Access denied for user 'root'@'localhost' (using password: YES)",
            "PASSWORD_MIN_LENGTH=8 TOKEN_URL=https://a.example/token SECRET_NAME=my-secret",
            r#"{"tokenType":"Bearer","tokens":["a","b"],"tokensUsed":1234}"#,
            "[password]: changed",
            "exports.compass = north",
            "GET /a?code=404&key=name",
            "docker run -p 80:80 a && docker login --password-stdin -u a",
            "docker login -p $DOCKER_PASSWORD",
            "npm_config_update_notifier",
            "http://a:80 b http://a:80/@scope/c",
            "the password is required",
            "Failed to refresh token: ECONNREFUSED 10.0.0.1:443",
            "Basic authentication failed",
            "authorization: user lacks the role",
            "Type '{ token: string; password: number; }' is not assignable",
            &hash,
        ] {
            assert_eq!(masked(text), text);
        }
    }
}
