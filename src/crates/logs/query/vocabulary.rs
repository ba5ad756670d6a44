//! The English that a question is asked in, and what Node's tools print for it.

/// These open a question.
pub const OPENERS: &str = "any are did do does explain has have how is list show was were what what's \
    whats when where which who why";

pub const FILLERS: &str = "a about after all an and any anything are as at be been before being but by \
    can cause caused causes causing could did didn't do does doesn't during explain find for from get \
    getting go going got had happen happened happening has have how i if in into is isn't it its list \
    log logs many me much my not occur occurred of on or our please reason say show so some something \
    tell than that the their them there these they this to up us was wasn't we went were what what's \
    whats when where which while who why will with won't would you";

/// These ask for failures, and need not stand in one.
pub const FAILURES: &str = "break breaks broke broken bug crash crashed crashes crashing die died dies \
    down error errors exception exceptions fail failed failing fails failure failures issue issues \
    problem problems trouble wrong";

/// No message says these of itself, so they make a question.
pub const KINDS: &str = "crashes errors exceptions failures issues problems warnings";

/// What has failed, in words that the cause seldom has.
pub const SUBJECTS: &str = "app application build ci command compile compilation deploy install job \
    pipeline process program run script server service start startup step suite test";

/// The stems that a person uses, and the texts that mean it in a log.
#[rustfmt::skip]
pub const RELATED: &[(&str, &[&str])] = &[
    ("absent exist found miss", &["not found", "no such", "cannot find", "does not exist", "enoent", "missing", "not defined", "no matching"]),
    ("hang hung slow time timeout", &["timeout", "timed out", "etimedout", "deadline"]),
    ("busy occupi port taken", &["eaddrinuse", "already in use"]),
    ("leak memory oom", &["heap", "out of memory", "enomem", "oomkilled"]),
    ("infinit overflow recurs", &["call stack size"]),
    ("access forbidden permiss", &["eacces", "eperm", "denied", "forbidden"]),
    ("auth authenticat credential login", &["unauthorized", "unauthenticated", "authentication"]),
    ("connect network reach unreachabl", &["econnrefused", "econnreset", "enotfound", "ehostunreach", "socket hang up"]),
    ("dns hostnam", &["enotfound", "eai_again", "getaddrinfo"]),
    ("disk space", &["enospc", "no space left"]),
    ("databas db", &["database", "postgres", "mysql", "sqlite", "mongo", "transaction", "deadlock"]),
    ("cert certificat ssl tls", &["certificate", "ssl", "tls"]),
    ("conflict peer", &["eresolve", "peer dep"]),
    ("circular cycl", &["circular", "before initialization"]),
    ("invalid malform pars syntax", &["syntaxerror", "unexpected token", "ejsonparse"]),
    ("declin refus reject", &["declined", "refused", "rejected", "denied"]),
    ("limit throttl", &["too many requests", "rate limit", "exceeded"]),
    ("typescript tsc", &["error ts"]),
    ("warn", &["\"level\":40", "deprecat"]),
    ("fatal", &["\"level\":60"]),
];

pub fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The start that the forms of a word share.
pub fn stem(word: &str) -> &str {
    const MIN_BYTES: usize = 4;
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) || word.ends_with("ss") {
        return word;
    }
    let endings = ["ings", "ing", "ions", "ion", "ies", "ed", "es", "s", "e"];
    let mut stems = endings.iter().filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.find(|stem| stem.len() >= MIN_BYTES).unwrap_or(word);
    match stem.as_bytes() {
        // As in "running" and "stopped".
        [_, _, .., one, other] if one == other && stem != word && b"gnpt".contains(one) => {
            &stem[..stem.len() - 1]
        }
        _ => stem,
    }
}
