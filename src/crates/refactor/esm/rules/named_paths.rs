//! A file that code names by a path keeps its name, and may be required by whatever gets that path.
//!
//! ```js
//! fork(path.join(__dirname, 'worker.js'));      // worker.js keeps its name
//! loadAll(path.join(__dirname, 'plugins'));     // so does each plugin, and `require` may load it
//! fs.readFileSync('src/inline.js', 'utf8');     // inline.js stays as it is
//! ```

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::facts::{Mention, Purpose};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::script::words;
use regraft_js::project::{Format, PackageId, Rules, is_relative};
use rustc_hash::FxHashSet;

use super::Rule;
use super::browser_scripts::leave_as_script;
use super::computed_requires::requires_anything;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let guessing: FxHashSet<PackageId> = survey
        .modules()
        .filter(|(_, module)| requires_anything(module))
        .map(|(_, it)| it.package)
        .collect();
    let followed = survey.linters.followed_strings();
    for (id, module) in survey.modules() {
        let jest = survey.toolchain(id).jest.as_ref();
        for mention in &module.facts.mentions {
            if jest.is_some_and(|jest| jest.names_module_at(&module.path, mention.range))
                || followed
                    .get(&module.path)
                    .is_some_and(|it| it.iter().any(|it| it.contains(mention.range)))
            {
                continue;
            }
            Named {
                survey,
                id,
                module,
                mention,
                may_be_required: guessing.contains(&module.package),
            }
            .constrain(out);
        }
    }
}

/// One path in one file.
struct Named<'a> {
    survey: &'a Survey<'a>,
    id: ModuleId,
    module: &'a Module,
    mention: &'a Mention,
    /// Some file of the package has a `require` that could be given any path.
    may_be_required: bool,
}

impl Named<'_> {
    fn constrain(&self, out: &mut Constraints) {
        let (graph, mention) = (self.survey.graph, self.mention);
        let mut named = Vec::new();
        for (base, path) in self.survey.places_of(self.module, mention) {
            let is_folder = graph.workspace().kind(path.as_str()) == Some(Kind::Folder);
            if !mention.complete || is_folder {
                self.constrain_many(&base, &path, is_folder, out);
                // `node lib` runs the folder's index.
                if !is_folder || mention.purpose != Purpose::Run {
                    continue;
                }
            }
            let resolved =
                graph.resolver.resolve(&base.child("_"), &path.relative_to(&base), Rules::Require);
            named.extend(graph.target(resolved).module());
            if named.is_empty() && (mention.path.contains('*') || mention.purpose == Purpose::Run) {
                named.extend(words(&mention.path).flat_map(|word| word.modules(graph, &base)));
            }
        }
        if named.is_empty() && mention.complete && !mention.anchored && !mention.path.contains(' ')
        {
            self.constrain_ending(out);
        }
        for target in named {
            self.constrain_one(target, out);
        }
    }

    /// For a folder, which a loader may take all files of, or for the start of a path.
    fn constrain_many(
        &self,
        base: &RelPath,
        path: &RelPath,
        is_folder: bool,
        out: &mut Constraints,
    ) {
        let mention = self.mention;
        // `__dirname` and the folders above it are the start of too many paths to mean a load.
        let is_specific = is_folder && !self.module.path.parent().is_within(path);
        let is_loaded = (is_specific && mention.anchored)
            || (self.may_be_required && (is_specific || mention.purpose == Purpose::Listed));
        let mut loops = self.module.facts.folder_loops.iter();
        let is_followed =
            loops.any(|it| self.module.path.parent().join(&it.folder).as_ref() == Some(path));
        if !is_loaded || is_followed || !(mention.anchored || is_relative(&mention.path)) {
            return;
        }
        let is_built = |id| self.survey.builds.is_named_as_input(self.id, id);
        if self.survey.graph.inside(path).any(is_built) {
            return;
        }
        let candidates = if is_folder {
            // `join(__dirname, 'fixtures', name)` picks one file, and minds no other.
            if mention.complete {
                out.listed_folders.insert(path.clone());
            }
            self.survey.graph.inside(path)
        } else {
            self.survey.starting_with(base, &mention.path)
        };
        for candidate in candidates.filter(|candidate| *candidate != self.id) {
            // A knexfile names the folder of its migrations, which Knex imports.
            if self.may_be_required || !out.has(candidate, Constraint::NamesImported) {
                out.add_unseen_load(self.id, candidate, self.because("names its folder"));
            }
        }
    }

    /// For `root + '/lib/a.js'`, of which only the end is known.
    fn constrain_ending(&self, out: &mut Constraints) {
        let (graph, ending) = (self.survey.graph, &*self.mention.path);
        let tail = ending.trim_start_matches(['.', '/']);
        for &candidate in self.survey.files_named(tail.rsplit('/').next().unwrap_or_default()) {
            let other = graph.module(candidate);
            if other.package == self.module.package && other.path.as_str().ends_with(tail) {
                out.add(candidate, Constraint::KeepPath, self.because("has the end of its path"));
            }
        }
        // An ending such as `.test.js` is how a home-made runner picks its files.
        if ending.starts_with(['.', '-', '_'])
            && !ending.contains('/')
            && ending.len() > ".js".len()
        {
            let package = graph.inside(&graph.package(self.module.package).folder);
            for picked in
                package.filter(|other| graph.module(*other).path.as_str().ends_with(ending))
            {
                out.add(picked, Constraint::KeepPath, self.because("has the end of its name"));
            }
        }
    }

    fn constrain_one(&self, target: ModuleId, out: &mut Constraints) {
        let named = self.survey.graph.module(target);
        out.add(target, Constraint::KeepPath, self.because("names it"));
        match self.mention.purpose {
            Purpose::Unknown if self.survey.builds.is_named_as_input(self.id, target) => {}
            Purpose::ReadAsText if target != self.id && named.format == Format::CommonJs => {
                leave_as_script(out, target, &format!("{} reads it as text", self.module.path));
            }
            Purpose::Preloaded => out.add_unseen_load(self.id, target, self.because("preloads it")),
            Purpose::Unknown if !self.only_selects() && !self.is_also_run() => {
                out.add_unseen_load(self.id, target, self.because("names it"))
            }
            _ => {}
        }
    }

    /// A glob picks files for a tool, unless the package has a `require` to give them to.
    fn only_selects(&self) -> bool {
        let name = self.module.path.file_name();
        let is_settings = name.starts_with('.') || name.contains(".conf");
        self.mention.path.contains('*') && (is_settings || !self.may_be_required)
    }

    /// Whether the same text is given to a child process or a worker.
    fn is_also_run(&self) -> bool {
        self.module.facts.mentions.iter().any(|other| {
            other.purpose == Purpose::Run
                && (other.range == self.mention.range || other.path == self.mention.path)
        })
    }

    fn because(&self, text: &'static str) -> Reason {
        Reason::by(&self.module.path, text)
    }
}
