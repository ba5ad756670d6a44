//! The files that choose the Node on which a project runs: those of version managers and of hosts.
//!
//! ```text
//! 18.20.4                  .nvmrc
//! nodejs 18.20.4           .tool-versions
//! runtime: nodejs18.x      serverless.yml
//! ```

mod written;

use regraft_base::edit::RelPath;

pub use self::written::{Form, Release, Written};
use super::{docker, lambda};
use crate::config::Config;
use crate::project::script::{Word, lines, words};

/// One place that sets the version.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub written: Written,
    pub release: Release,
    /// AWS Lambda turns `require` of ES modules off, in every version.
    pub is_lambda: bool,
}

type Reader = fn(&RelPath, &str) -> Vec<Written>;

pub fn may_pin(path: &RelPath) -> bool {
    reader(path).is_some()
}

pub fn pins(path: &RelPath, text: &str) -> Vec<Pin> {
    let pin = |written: Written| {
        let spelling = written.range.of(text);
        let is_lambda = match written.form {
            Form::HostRuntime => {
                text[written.range.end as usize..].starts_with(".x")
                    && !text[..written.range.start as usize].ends_with("setup_")
            }
            _ => spelling.contains("lambda"),
        };
        // Such an image is never built again, so it may be any release of its major version.
        let is_frozen = ["@", "-buster", "-stretch"].iter().any(|it| spelling.contains(it));
        let Release { major, minor } = written.release?;
        let release = Release { major, minor: minor.or(is_frozen.then_some(0)) };
        Some(Pin { written, release, is_lambda })
    };
    reader(path).into_iter().flat_map(|read| read(path, text)).filter_map(pin).collect()
}

/// The names of a GitHub Action's manifest.
pub const ACTION_FILES: [&str; 2] = ["action.yml", "action.yaml"];

pub fn is_action(path: &RelPath) -> bool {
    ACTION_FILES.contains(&path.file_name())
}

fn reader(path: &RelPath) -> Option<Reader> {
    let name = path.file_name();
    Some(match name {
        ".nvmrc" | ".node-version" => |_, text| version_file(text),
        ".tool-versions" | "mise.toml" | ".mise.toml" | ".rtx.toml" => {
            |_, text| settings(text, &["node", "nodejs"], Written::version)
        }
        "package.json" => volta,
        "pnpm-workspace.yaml" => |_, text| settings(text, &["useNodeVersion"], Written::version),
        "netlify.toml" | "fly.toml" | "nixpacks.toml" => {
            |_, text| settings(text, &["NODE_VERSION", "NIXPACKS_NODE_VERSION"], Written::version)
        }
        "app.yaml" | "app.yml" | "firebase.json" => host_runtimes,
        _ if lambda::is_template(path) => host_runtimes,
        _ if is_action(path) => |_, text| {
            settings(text, &["using"], |word, at| {
                Written::after("node", word, at, Form::ActionRuntime)
            })
        },
        _ if docker::is_dockerfile(name) => |_, text| docker::node_versions(text),
        _ if docker::is_compose_file(name) => {
            |_, text| [images(text), settings(text, &["NODE_VERSION"], Written::tag)].concat()
        }
        _ if name.starts_with("Jenkinsfile") => |_, text| images(text),
        _ => return None,
    })
}

fn version_file(text: &str) -> Vec<Written> {
    let first = code_lines(text).find_map(|(at, line)| Some((at, words(line).next()?)));
    Vec::from_iter(
        first.and_then(|(at, word)| Written::version(word.text, at + word.offset as u32)),
    )
}

fn volta(path: &RelPath, text: &str) -> Vec<Written> {
    let read = || {
        let config = Config::parse(path, text).ok()?;
        let value = config.root.get("volta").get("node").found()?;
        Written::version(value.as_str()?, value.range.start + 1)
    };
    Vec::from_iter(text.contains("\"volta\"").then(read).flatten())
}

fn host_runtimes(_: &RelPath, text: &str) -> Vec<Written> {
    let read = |word: &str, at| Written::after("nodejs", word, at, Form::HostRuntime);
    settings(text, &["runtime", "Runtime"], read)
}

/// The first value that `read` takes, on each line that has one of `keys`.
fn settings(text: &str, keys: &[&str], read: fn(&str, u32) -> Option<Written>) -> Vec<Written> {
    let on_line = |(at, line): (u32, &str)| {
        let mut values = words(line).skip_while(|word| !keys.contains(&word.text)).skip(1);
        values.find_map(|word: Word<'_>| read(word.text, at + word.offset as u32))
    };
    code_lines(text).filter_map(on_line).collect()
}

fn images(text: &str) -> Vec<Written> {
    let on_line = |(at, line): (u32, &str)| {
        let (_, rest) = line.split_once("image")?;
        let value = rest.trim_start_matches([':', ' ', '(', '"', '\'']);
        let word = value.split(['"', '\'', ' ', '\r', '\n']).next()?;
        Written::image(word, at + (line.len() - value.len()) as u32)
    };
    code_lines(text).filter_map(on_line).collect()
}

/// Each line with its offset, and without its comment or a byte order mark.
fn code_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    lines(text).map(|(at, line)| {
        let code = line.trim_start_matches('\u{feff}');
        (at + (line.len() - code.len()) as u32, code.split('#').next().unwrap_or(code))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::path;

    #[test]
    fn finds_the_version_in_each_kind_of_file() {
        for (file, text, found) in [
            (".nvmrc", "# ours\nv18.20.4\r\n", "18.20"),
            (".nvmrc", "lts/*\n", ""),
            (".tool-versions", "ruby 3.2.0\nnodejs 16.20.0 14.0.0\n", "16.20"),
            ("mise.toml", "[tools]\nnode = { version = \"22\" }\n", "22"),
            ("package.json", r#"{ "volta": { "npm": "9.1.0", "node": "18.1.0" } }"#, "18.1"),
            ("netlify.toml", "[build.environment]\n  NODE_VERSION = \"18\"\n", "18"),
            ("app.yaml", "runtime: nodejs16\n", "16"),
            ("serverless.yml", "provider:\n  runtime: nodejs22.x # was nodejs12.x\n", "22 Lambda"),
            ("action.yml", "runs:\n  using: 'node16'\n", "16"),
            ("compose.yaml", "a:\n  image: \"node:18-alpine\"\nb:\n  image: mongo:4\n", "18"),
            ("Dockerfile", "FROM node:20@sha256:0a AS a\nFROM a\n", "20.0"),
            ("Dockerfile", "ARG V=18.1\nARG W=3\nFROM --platform=x node:${V}-alpine$W\n", "18.1"),
            ("Dockerfile", "ARG BASE=\"node:16\"\nFROM $BASE\n", "16"),
            ("api.Dockerfile", "FROM gcr.io/distroless/nodejs18-debian12\n", "18"),
            ("Dockerfile", "FROM debian\nRUN curl deb.nodesource.com/setup_16.x | sh\n", "16"),
        ] {
            let show =
                |it: &Pin| format!("{}{}", it.release, if it.is_lambda { " Lambda" } else { "" });
            assert_eq!(
                pins(&path(file), text).iter().map(show).collect::<String>(),
                found,
                "{text}"
            );
        }
    }
}
