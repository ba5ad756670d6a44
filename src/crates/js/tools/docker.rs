//! Docker, whose files name a Node image and the files to copy into it.
//!
//! ```dockerfile
//! ARG NODE=18
//! FROM node:${NODE}-alpine
//! WORKDIR /app
//! COPY package.json server.js ./
//! ```

use regraft_base::edit::{Range, RelPath};

use super::Tool;
use super::runtimes::{Form, Written};
use crate::project::script::lines;

pub const TOOL: Tool = Tool { is_environment_file: is_dockerfile, ..Tool::NONE };

pub fn is_dockerfile(name: &str) -> bool {
    let is_kind = |part: Option<&str>| {
        part.is_some_and(|it| {
            ["dockerfile", "containerfile"].iter().any(|kind| it.eq_ignore_ascii_case(kind))
        })
    };
    let is_other = || [".js", ".ts", ".md", ".dockerignore"].iter().any(|end| name.ends_with(end));
    (is_kind(name.split(['.', '-', '_']).next()) || is_kind(name.rsplit('.').next())) && !is_other()
}

pub fn is_compose_file(name: &str) -> bool {
    (name.starts_with("docker-compose") || name.starts_with("compose."))
        && (name.ends_with(".yml") || name.ends_with(".yaml"))
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub text: &'a str,
    pub offset: u32,
}

struct Instruction<'a> {
    name: String,
    /// Without quotes, and without the brackets and commas of the JSON form.
    arguments: Vec<Argument<'a>>,
    /// All its lines.
    range: Range,
}

/// One `FROM`, with what follows it.
#[derive(Clone, Default)]
pub struct Stage<'a> {
    name: Option<&'a str>,
    pub has_node: bool,
    /// Those of the stage that it starts from come first.
    pub copies: Vec<Copy<'a>>,
    /// Paths in an image are from its root.
    folder: Option<RelPath>,
}

/// A `COPY` or an `ADD`.
#[derive(Clone)]
pub struct Copy<'a> {
    pub range: Range,
    pub sources: Vec<Argument<'a>>,
    /// The earlier stage that it takes them from, if not from the build's context.
    pub from: Option<usize>,
    /// The `WORKDIR` at that point.
    pub folder: RelPath,
    pub destination: RelPath,
    /// The destination is a folder, whatever the source is.
    pub is_into_folder: bool,
}

impl Argument<'_> {
    pub fn range(self) -> Range {
        Range::new(self.offset, self.offset + self.text.len() as u32)
    }
}

impl<'a> Instruction<'a> {
    fn operands(&self) -> impl Iterator<Item = Argument<'a>> {
        self.arguments.iter().copied().filter(|it| !it.text.starts_with("--"))
    }
}

/// Every stage counts, since one that builds also runs the project's scripts.
pub fn node_versions(text: &str) -> Vec<Written> {
    let instructions = instructions(text);
    let mut found = Vec::new();
    for instruction in &instructions {
        let mut operands = instruction.operands();
        found.extend(match &*instruction.name {
            "FROM" => operands.next().and_then(|image| version_of(image, &instructions)),
            "RUN" => operands.find_map(|Argument { text, offset }| {
                Written::after("nodesource.com/setup_", text, offset, Form::HostRuntime)
            }),
            _ => None,
        });
    }
    found
}

fn version_of(image: Argument<'_>, instructions: &[Instruction<'_>]) -> Option<Written> {
    let Some((start, variable)) = image.text.split_once('$') else {
        let in_name = |prefix| Written::after(prefix, image.text, image.offset, Form::HostRuntime);
        return Written::image(image.text, image.offset)
            .or_else(|| ["/nodejs", "/nodejs-"].into_iter().find_map(in_name));
    };
    let name = variable.trim_start_matches('{').split(|it: char| !is_in_name(it)).next()?;
    let fallback = || {
        let (before, rest) = image.text.split_once(":-")?;
        let offset = image.offset + (before.len() + ":-".len()) as u32;
        Some(Argument { text: rest.split('}').next()?, offset })
    };
    let Argument { text, offset } = value_of(name, instructions).or_else(fallback)?;
    if start.is_empty() {
        return Written::image(text, offset);
    }
    Written::image(&format!("{start}latest"), 0).and_then(|_| Written::tag(text, offset))
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// What an `ARG` or an `ENV` first sets it to.
fn value_of<'a>(name: &str, instructions: &[Instruction<'a>]) -> Option<Argument<'a>> {
    let mut settings = instructions.iter().filter(|it| matches!(&*it.name, "ARG" | "ENV"));
    settings.find_map(|setting| {
        let mut rest = setting.operands().skip_while(|it| it.text.split('=').next() != Some(name));
        let first = rest.next()?;
        match first.text.split_once('=') {
            None | Some((_, "")) => rest.next(),
            Some((_, text)) => {
                Some(Argument { text, offset: first.offset + name.len() as u32 + 1 })
            }
        }
    })
}

pub fn stages(text: &str) -> Vec<Stage<'_>> {
    let instructions = instructions(text);
    let mut stages: Vec<Stage<'_>> = Vec::new();
    for instruction in &instructions {
        let operands: Vec<_> = instruction.operands().collect();
        if let ("FROM", [image, rest @ ..]) = (&*instruction.name, &operands[..]) {
            let base = stage_named(image.text, &stages).map(|index| stages[index].clone());
            stages.push(Stage { name: rest.last().map(|it| it.text), ..base.unwrap_or_default() });
        }
        let source = instruction.arguments.iter().find_map(|it| it.text.strip_prefix("--from="));
        let from = source.and_then(|name| stage_named(name, &stages));
        let from = from.filter(|index| index + 1 < stages.len());
        let Some(stage) = stages.last_mut() else { continue };
        let folder = stage.folder.clone().unwrap_or_else(RelPath::root);
        let place = |path: Argument<'_>| in_image(&folder, &expanded(path.text, &instructions));
        match (&*instruction.name, &operands[..]) {
            ("WORKDIR", [path]) => stage.folder = place(*path),
            ("COPY" | "ADD", [sources @ .., to]) if source.is_some() == from.is_some() => {
                stage.copies.extend(place(*to).map(|destination| Copy {
                    range: instruction.range,
                    sources: sources.to_vec(),
                    from,
                    folder: folder.clone(),
                    is_into_folder: to.text.ends_with(['/', '.', '}']) || destination == folder,
                    destination,
                }));
            }
            _ => {
                stage.has_node |=
                    operands.iter().any(|it| it.text.to_ascii_lowercase().contains("node"))
            }
        }
    }
    stages
}

fn stage_named(name: &str, stages: &[Stage<'_>]) -> Option<usize> {
    let by_number = || name.parse().ok().filter(|index| *index < stages.len());
    stages.iter().position(|it| it.name == Some(name)).or_else(by_number)
}

/// `None` for a path that leaves the image.
pub fn in_image(folder: &RelPath, path: &str) -> Option<RelPath> {
    match path.strip_prefix('/') {
        Some(absolute) => RelPath::new(absolute),
        None => folder.join(path),
    }
}

/// `/app/lib` for `$HOME/lib`. A variable that the file does not set is a folder of that name.
fn expanded(path: &str, instructions: &[Instruction<'_>]) -> String {
    let Some(variable) = path.strip_prefix('$') else { return path.to_owned() };
    let (name, rest) = variable.split_once('/').unwrap_or((variable, ""));
    let name = name.trim_matches(['{', '}']);
    match value_of(name, instructions) {
        Some(value) => format!("{}/{rest}", value.text),
        None => format!("/${name}/{rest}"),
    }
}

fn instructions(text: &str) -> Vec<Instruction<'_>> {
    let (mut found, mut continues) = (Vec::<Instruction<'_>>::new(), false);
    for (at, line) in lines(text).filter(|(_, line)| !line.trim_start().starts_with('#')) {
        let is_break = |it: char| it.is_whitespace() || "\"',\\\u{feff}".contains(it);
        let mut offset = at;
        let pieces = line.split_inclusive(is_break).map(|piece| {
            let argument = Argument { text: piece.trim_end_matches(is_break), offset };
            offset += piece.len() as u32;
            argument
        });
        let mut arguments = pieces.filter(|it| !matches!(it.text, "" | "[" | "]")).peekable();
        let Some(first) = arguments.peek() else { continue };
        if !continues {
            let name = first.text.to_ascii_uppercase();
            found.push(Instruction { name, arguments: Vec::new(), range: Range::empty(at) });
            arguments.next();
        }
        if let Some(instruction) = found.last_mut() {
            instruction.arguments.extend(arguments);
            instruction.range.end = at + line.trim_end().len() as u32;
        }
        continues = line.trim_end().ends_with('\\');
    }
    found
}
