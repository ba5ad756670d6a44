//! Which of the project's scripts a Docker image holds, and whether their `package.json` is with them.
//!
//! ```dockerfile
//! COPY server.js ./
//! COPY lib ./lib        # with no package.json, nothing says that these are ES modules
//! ```

use ignore::gitignore::GitignoreBuilder;
use regraft_base::edit::{Range, RelPath};
use regraft_base::workspace::Kind;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::project::PackageId;
use regraft_js::project::script::Word;
use regraft_js::tools::docker::{self, Argument, Copy, Stage};

pub struct Dockerfile<'a> {
    pub path: &'a RelPath,
    pub text: &'a str,
    pub sources: Vec<Source<'a>>,
    pub gaps: Vec<Gap>,
}

/// One argument of a `COPY` that names scripts, or a folder with some.
pub struct Source<'a> {
    pub argument: Argument<'a>,
    /// The folder that it copies whole, if it does.
    pub folder: Option<RelPath>,
    pub modules: Vec<ModuleId>,
    /// The copy of a file would keep its name if the file got another.
    pub can_follow: bool,
}

/// Scripts of one package that are in an image without its manifest.
pub struct Gap {
    pub package: PackageId,
    pub modules: Vec<ModuleId>,
    /// The `COPY` that brings them.
    pub place: Range,
    /// A line that would bring the manifest, if the build can see that.
    pub remedy: Option<String>,
}

/// A file or a folder of the project, and where an image has it.
#[derive(Clone)]
struct Placed {
    own: RelPath,
    in_image: RelPath,
}

impl<'a> Dockerfile<'a> {
    pub fn all(graph: &'a Graph) -> impl Iterator<Item = Self> {
        let workspace = graph.workspace();
        let paths = workspace.files().filter(|path| docker::is_dockerfile(path.file_name()));
        paths.filter_map(|path| Some(Self::read(graph, path, &workspace.read(path).ok()?.content)))
    }

    fn read(graph: &Graph, path: &'a RelPath, text: &'a str) -> Self {
        let stages = docker::stages(text);
        let context = context_of(graph, path, &stages);
        let mut this = Self { path, text, sources: Vec::new(), gaps: Vec::new() };
        let mut contents: Vec<Vec<Placed>> = Vec::new();
        for stage in &stages {
            let mut placed = Vec::new();
            for copy in &stage.copies {
                for &argument in &copy.sources {
                    let found = match copy.from {
                        Some(earlier) => from_stage(graph, &contents[earlier], copy, argument),
                        None => from_context(graph, &context, copy, argument),
                    };
                    this.add_source(graph, copy, argument, &found);
                    placed.extend(found.into_iter().map(|it| (copy, it)));
                }
            }
            if stage.has_node {
                this.find_gaps(graph, &context, &placed);
            }
            contents.push(placed.into_iter().map(|(_, it)| it).collect());
        }
        this
    }

    fn add_source(
        &mut self,
        graph: &Graph,
        copy: &Copy<'a>,
        argument: Argument<'a>,
        found: &[Placed],
    ) {
        let (files, folders): (Vec<_>, Vec<_>) =
            found.iter().partition(|it| graph.id_of(&it.own).is_some());
        let source = |folder, modules| Source {
            argument,
            folder,
            modules,
            can_follow: copy.is_into_folder && copy.from.is_none(),
        };
        if !files.is_empty() {
            self.sources
                .push(source(None, files.iter().filter_map(|it| graph.id_of(&it.own)).collect()));
        }
        for Placed { own, .. } in folders.into_iter().filter(|it| !graph.inside(&it.own).is_empty())
        {
            self.sources.push(source(Some(own.clone()), graph.inside(own).collect()));
        }
    }

    fn find_gaps(&mut self, graph: &Graph, context: &RelPath, placed: &[(&Copy<'_>, Placed)]) {
        let mut mended: Vec<(PackageId, RelPath, usize)> = Vec::new();
        for (copy, item) in placed {
            let package = graph.owner_of(&item.own.child("_"));
            let manifest = graph.package(package).folder.child("package.json");
            let modules = graph.id_of(&item.own).into_iter().chain(graph.inside(&item.own));
            let modules = modules.chain(graph.compilations.built_into(graph, &item.own));
            let modules: Vec<_> =
                modules.filter(|id| graph.module(*id).package == package).collect();
            let mut copies = placed.iter().filter_map(|(_, other)| other.place_of(&manifest));
            if modules.is_empty() || copies.any(|it| item.in_image.is_within(&it.parent())) {
                continue;
            }
            match mended
                .iter()
                .find(|(of, home, _)| *of == package && item.in_image.is_within(home))
            {
                Some((.., gap)) => self.gaps[*gap].modules.extend(modules),
                None => {
                    let home = item.home(graph, &manifest.parent());
                    let remedy = remedy(graph, context, &manifest, &home, copy);
                    mended.push((package, home, self.gaps.len()));
                    self.gaps.push(Gap { package, modules, place: copy.range, remedy });
                }
            }
        }
    }
}

impl Placed {
    /// Where the image has `path`, if that is this or is inside it.
    fn place_of(&self, path: &RelPath) -> Option<RelPath> {
        if *path == self.own {
            Some(self.in_image.clone())
        } else {
            self.in_image.join(path.below(&self.own)?)
        }
    }

    /// The folder of the image that stands for that of its package.
    fn home(&self, graph: &Graph, package: &RelPath) -> RelPath {
        let (mut own, mut home) = (self.own.clone(), self.in_image.clone());
        if graph.id_of(&own).is_some() {
            (own, home) = (own.parent(), home.parent());
        }
        while own != *package && own.file_name() == home.file_name() {
            (own, home) = (own.parent(), home.parent());
        }
        home
    }
}

/// Of the Dockerfile's folder and those above it, the nearest that has the most of what is copied.
fn context_of(graph: &Graph, path: &RelPath, stages: &[Stage<'_>]) -> RelPath {
    let copies =
        || stages.iter().flat_map(|stage| &stage.copies).filter(|copy| copy.from.is_none());
    let score = |folder: &RelPath| {
        let sources = copies().flat_map(|copy| &copy.sources);
        let found = sources.filter(|it| !matching(graph, folder, it.text).is_empty()).count();
        std::cmp::Reverse((found, graph.package_at(folder).is_some()))
    };
    path.ancestors().filter_map(RelPath::new).min_by_key(score).unwrap_or_else(RelPath::root)
}

/// The files and folders that a source names. Of a glob's files, only scripts and manifests matter.
fn matching(graph: &Graph, context: &RelPath, source: &str) -> Vec<RelPath> {
    let word = Word::whole(source.trim_start_matches('/'), "");
    let exists =
        |path: &RelPath| is_folder(graph, path) || graph.workspace().kind(path.as_str()).is_some();
    if !word.is_glob() {
        return Vec::from_iter(context.join(word.text).filter(exists));
    }
    let scripts = word.modules(graph, context).into_iter().map(|id| graph.module(id).path.clone());
    let (folder, pattern) = word.text.rsplit_once('/').unwrap_or((".", word.text));
    let manifest = context.join(folder).map(|it| it.child("package.json")).filter(exists);
    scripts.chain(manifest.filter(|_| takes_manifest(pattern))).collect()
}

fn takes_manifest(pattern: &str) -> bool {
    globset::Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match("package.json"))
}

fn from_context(
    graph: &Graph,
    context: &RelPath,
    copy: &Copy<'_>,
    source: Argument<'_>,
) -> Vec<Placed> {
    let place = |own: RelPath| {
        let in_image = destination(copy, &own, is_folder(graph, &own));
        Placed { own, in_image }
    };
    matching(graph, context, source.text).into_iter().map(place).collect()
}

fn from_stage(
    graph: &Graph,
    earlier: &[Placed],
    copy: &Copy<'_>,
    source: Argument<'_>,
) -> Vec<Placed> {
    let Some(mut taken) = docker::in_image(&RelPath::root(), source.text) else {
        return Vec::new();
    };
    if taken.file_name().contains('*') && takes_manifest(taken.file_name()) {
        taken = taken.parent().child("package.json");
    }
    let moved = |Placed { own, in_image }: &Placed| {
        if let Some(inner) = in_image.below(&taken).filter(|_| *in_image != taken) {
            return Some(Placed { own: own.clone(), in_image: copy.destination.join(inner)? });
        }
        let own = Placed { own: in_image.clone(), in_image: own.clone() }.place_of(&taken)?;
        Some(Placed { in_image: destination(copy, &taken, is_folder(graph, &own)), own })
    };
    // A stage that has a package's manifest may have built its output beside that.
    let built = |Placed { own, in_image }: &Placed| {
        let inner =
            taken.below(&in_image.parent()).filter(|_| own.file_name() == "package.json")?;
        let own = own.sibling(inner).filter(|it| is_built(graph, it))?;
        Some(Placed { own, in_image: copy.destination.clone() })
    };
    earlier.iter().filter_map(|it| moved(it).or_else(|| built(it))).collect()
}

fn is_folder(graph: &Graph, path: &RelPath) -> bool {
    path.is_root()
        || graph.workspace().kind(path.as_str()) == Some(Kind::Folder)
        || is_built(graph, path)
}

fn is_built(graph: &Graph, path: &RelPath) -> bool {
    !graph.compilations.built_into(graph, path).is_empty()
}

/// Of a folder, only the contents are copied.
fn destination(copy: &Copy<'_>, source: &RelPath, is_folder: bool) -> RelPath {
    let is_into = copy.is_into_folder || source.extension() != copy.destination.extension();
    if is_into && !is_folder {
        copy.destination.child(source.file_name())
    } else {
        copy.destination.clone()
    }
}

fn remedy(
    graph: &Graph,
    context: &RelPath,
    manifest: &RelPath,
    home: &RelPath,
    copy: &Copy<'_>,
) -> Option<String> {
    let source = manifest.below(context).filter(|it| !it.contains(' '))?;
    let ignored =
        graph.workspace().read(&context.child(".dockerignore")).map_or("", |it| &it.content);
    let mut rules = GitignoreBuilder::new("");
    for line in ignored.lines() {
        rules.add_line(None, line).ok()?;
    }
    let is_hidden = rules.build().ok()?.matched_path_or_any_parents(source, false).is_ignore();
    let to = match home.as_str() {
        _ if *home == copy.folder => "./".to_owned(),
        "" => "/".to_owned(),
        path if path.starts_with('$') => format!("{path}/"),
        path => format!("/{path}/"),
    };
    (!is_hidden && graph.workspace().kind(manifest.as_str()).is_some())
        .then(|| format!("COPY {source} {to}"))
}
