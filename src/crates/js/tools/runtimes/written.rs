//! A version of Node as some file spells it.
//!
//! ```text
//! v18.20.4    18.x    lts/hydrogen    node:18-alpine    nodejs18.x    node20
//! ```

use std::fmt;

use regraft_base::edit::Range;

use crate::project::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub major: u32,
    /// `None` stands for the last release of that major version.
    pub minor: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub range: Range,
    /// `None` for a name that moves with the times, such as `lts/*`.
    pub release: Option<Release>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `v18.20.4`, `18.x`, `lts/hydrogen`
    Version,
    /// `node:18-alpine`
    Image,
    /// `18-alpine`, in a variable that completes the name of an image.
    Tag,
    /// The digits of `nodejs18.x`. Hosts offer the even versions.
    HostRuntime,
    /// The digits of `node20`. GitHub offers every fourth version.
    ActionRuntime,
}

/// The names of the long-term releases, from Node 4 on.
const CODENAMES: [&str; 11] = [
    "argon", "boron", "carbon", "dubnium", "erbium", "fermium", "gallium", "hydrogen", "iron",
    "jod", "krypton",
];
const NEWEST: &[&str] =
    &["*", "current", "latest", "lts", "lts/*", "lts/-1", "node", "stable", "nightly"];
/// The repositories whose tags are versions of Node, without their registry.
const IMAGES: &[&str] = &[
    "node",
    "library/node",
    "docker/library/node",
    "cimg/node",
    "circleci/node",
    "bitnami/node",
    "mhart/alpine-node",
    "arm32v7/node",
    "arm64v8/node",
    "lambda/nodejs",
    "amazon/aws-lambda-nodejs",
];
/// The variants of an image that every current version has.
const LASTING_VARIANTS: &[&str] = &["alpine", "slim", "browsers", "bullseye", "bookworm"];

impl Release {
    fn parse(text: &str) -> Option<Self> {
        let name = text.strip_prefix("lts/").unwrap_or(text);
        if let Some(index) = CODENAMES.iter().position(|it| it.eq_ignore_ascii_case(name)) {
            return Some(Self { major: 4 + 2 * index as u32, minor: None });
        }
        if text == "iojs" {
            return Some(Self { major: 3, minor: None });
        }
        let digits = text.strip_prefix("iojs-").unwrap_or(text).trim_start_matches(['^', '~', 'v']);
        let parts: Vec<_> = digits.split('.').collect();
        let is_part = |part: &&str| number(part).is_some() || matches!(*part, "x" | "X" | "*");
        let minor = parts.get(1).filter(|_| !text.starts_with('^')).and_then(|it| number(it));
        let major = number(parts[0])?;
        (parts.len() <= 3 && parts.iter().all(is_part)).then_some(Self { major, minor })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.major)?;
        self.minor.map_or(Ok(()), |minor| write!(f, ".{minor}"))
    }
}

/// Each constructor takes a word and the offset at which it stands.
impl Written {
    pub fn version(word: &str, at: u32) -> Option<Self> {
        let release = if NEWEST.contains(&word) { None } else { Some(Release::parse(word)?) };
        Some(Self::of(word, at, release, Form::Version))
    }

    pub fn image(word: &str, at: u32) -> Option<Self> {
        let (repository, tag) = word.split_once(':')?;
        let has_registry = |it: &(&str, &str)| it.0.contains('.');
        let name = repository.split_once('/').filter(has_registry).map_or(repository, |it| it.1);
        let release = Self::tag(tag, 0).filter(|_| IMAGES.contains(&name))?.release;
        Some(Self::of(word, at, release, Form::Image))
    }

    pub fn tag(word: &str, at: u32) -> Option<Self> {
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || "._-@:".contains(it);
        let release = Release::parse(word.split(['-', '@']).next()?);
        let is_tag = !word.is_empty() && word.chars().all(is_allowed);
        is_tag.then(|| Self::of(word, at, release, Form::Tag))
    }

    /// The number after `prefix`, as in `nodejs18.x` or `gcr.io/distroless/nodejs18-debian12`.
    pub fn after(prefix: &str, word: &str, at: u32, form: Form) -> Option<Self> {
        let start = word.find(prefix)? + prefix.len();
        let digits = word[start..].split(|it: char| !it.is_ascii_digit()).next()?;
        let release = Release { major: number(digits)?, minor: None };
        Some(Self::of(digits, at + start as u32, Some(release), form))
    }

    fn of(word: &str, at: u32, release: Option<Release>, form: Form) -> Self {
        Self { range: Range::new(at, at + word.len() as u32), release, form }
    }

    /// What names `version` in its place, as exactly as it does. `text` is that of its file.
    pub fn spelling(&self, text: &str, version: Version) -> String {
        let old = self.range.of(text);
        match (self.form, old.split_once(':')) {
            // CircleCI stopped making the former, and the latter has no tag without a minor version.
            (Form::Image, Some(("circleci/node" | "cimg/node", tag))) => {
                let variant = if tag.contains("-browsers") { "-browsers" } else { "" };
                format!("cimg/node:{}.{}{variant}", version.0, version.1)
            }
            (Form::Image, Some((repository, tag))) => {
                format!("{repository}:{}", tag_like(tag, version))
            }
            (Form::Image | Form::Tag, _) => tag_like(old, version),
            (Form::Version, _) => version_like(old, version),
            (Form::HostRuntime, _) => version.0.next_multiple_of(2).to_string(),
            (Form::ActionRuntime, _) => version.0.next_multiple_of(4).to_string(),
        }
    }
}

fn version_like(old: &str, (major, minor): Version) -> String {
    let digits = old.trim_start_matches(['^', '~', 'v']);
    let sign = &old[..old.len() - digits.len()];
    match digits.split('.').collect::<Vec<_>>()[..] {
        [first, ..] if number(first).is_none() => major.to_string(),
        [] | [_] => format!("{sign}{major}"),
        [first, second, ..] if number(second).is_none() => {
            format!("{sign}{major}{}", &digits[first.len()..])
        }
        // YAML would read `18.20` as 18.2.
        [_, _] if minor == 0 || minor % 10 != 0 => format!("{sign}{major}.{minor}"),
        [_, _, patch] if number(patch).is_none() => format!("{sign}{major}.{minor}.{patch}"),
        _ => format!("{sign}{major}.{minor}.0"),
    }
}

/// Without its digest, and without a system release such as `alpine3.12` that the new one lacks.
fn tag_like(old: &str, version: Version) -> String {
    let mut parts = old.split('@').next().unwrap_or(old).split('-');
    let number = version_like(parts.next().unwrap_or_default(), version);
    let variants =
        parts.filter_map(|part| LASTING_VARIANTS.iter().find(|it| part.starts_with(*it)));
    variants.fold(number, |tag, variant| format!("{tag}-{variant}"))
}

fn number(text: &str) -> Option<u32> {
    text.parse::<u16>().ok().filter(|_| !text.starts_with('+')).map(u32::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(word: &str) -> Option<Written> {
        Written::version(word, 0).or_else(|| Written::image(word, 0))
    }

    #[test]
    fn reads_a_version_and_spells_another_in_its_way() {
        for (old, release, new) in [
            ("v16.20.2", "16.20", "v18.20.0"),
            ("16", "16", "18"),
            ("16.x", "16", "18.x"),
            ("^16.3.0", "16", "^18.20.0"),
            ("0.10", "0.10", "18.20.0"),
            ("lts/gallium", "16", "18"),
            ("node:16.3.1-alpine3.12@sha256:0a", "16.3", "node:18.20.0-alpine"),
            ("docker.io/node:gallium-buster-slim", "16", "docker.io/node:18-slim"),
            ("circleci/node:12-browsers", "12", "cimg/node:18.20-browsers"),
        ] {
            let written = read(old).unwrap();
            assert_eq!(written.release.unwrap().to_string(), release);
            assert_eq!(written.spelling(old, (18, 20)), new);
        }
    }

    #[test]
    fn tells_a_moving_name_from_what_is_no_version() {
        for word in ["lts/*", "latest", "node:lts-alpine", "node:alpine"] {
            assert_eq!(read(word).unwrap().release, None, "{word}");
        }
        for word in ["", "18; rm", "1.2.3.4", "mongo:4", "selenium/node:4", "node:$VERSION"] {
            assert_eq!(read(word), None, "{word}");
        }
    }
}
