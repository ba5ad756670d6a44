//! Files that name scripts, and that the migration does not edit: pages, Makefiles, runner settings.

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use rustc_hash::FxHashSet;

use super::Survey;
use super::words::words;

fn runs_scripts(path: &RelPath) -> bool {
    let name = path.file_name();
    matches!(path.extension(), "sh" | "bash" | "cmd" | "bat" | "ps1" | "mk")
        || name.starts_with(".mocharc") && !name.ends_with("js")
        || [
            "Makefile",
            "Procfile",
            "mocha.opts",
            "jasmine.json",
            "nodemon.json",
            ".taprc",
            "serverless.yml",
            "vercel.json",
            "jest.config.json",
            "action.yml",
        ]
        .contains(&name)
}

fn has_script_without_manifest(files: &[RelPath]) -> bool {
    let manifests = files.iter().filter(|path| path.file_name() == "package.json");
    let packages: FxHashSet<_> = manifests.map(RelPath::folder).collect();
    let mut scripts = files.iter().filter(|path| matches!(path.extension(), "js" | "ts"));
    scripts.any(|script| !script.ancestors().any(|folder| packages.contains(folder)))
}

impl Survey<'_> {
    pub(super) fn follow_outsiders(&mut self) {
        let graph = self.graph;
        let workspace = graph.workspace();
        for (path, kind) in workspace.entries() {
            match kind {
                Kind::File if matches!(path.extension(), "html" | "htm") => self.follow_page(path),
                Kind::File if runs_scripts(path) => self.follow_commands_in(path),
                Kind::Symlink => {
                    let target = workspace.root().join(path.as_str()).canonicalize().ok();
                    let target = target
                        .as_deref()
                        .and_then(|target| RelPath::new(graph.resolver.view().relative(target)?));
                    if let Some(module) = target.and_then(|target| graph.id_of(&target)) {
                        self.role_mut(module).pinned = true;
                    }
                }
                Kind::UnreadableFolder => {
                    self.commonjs_folders.push((path.clone(), format!("{path} cannot be read")))
                }
                _ => {}
            }
        }
        self.follow_submodules();
    }

    /// Without a `package.json` of its own, a submodule takes the format of the folder that it is in.
    fn follow_submodules(&mut self) {
        let workspace = self.graph.workspace();
        for submodule in workspace.submodules() {
            let path = &submodule.path;
            let why = match workspace.files_of(submodule) {
                None => format!("the submodule {path} is not checked out, and may hold CommonJS"),
                Some(files) if has_script_without_manifest(&files) => {
                    format!("the submodule {path} has scripts, and no package.json for them")
                }
                Some(_) => continue,
            };
            self.commonjs_folders.push((path.clone(), why));
        }
    }

    fn follow_commands_in(&mut self, path: &RelPath) {
        let graph = self.graph;
        let Ok(text) = graph.workspace().read(path) else { return };
        let folders = [&graph.package(graph.owner_of(path)).folder, &path.parent()];
        for word in words(&text.content)
            .iter()
            .filter(|word| word.text.contains(['.', '/']) && !word.text.ends_with('*'))
        {
            for module in folders.iter().flat_map(|folder| word.modules(graph, folder)) {
                let role = self.role_mut(module);
                role.pinned = true;
                role.required_blindly |= word.is_preloaded();
            }
        }
    }

    fn follow_page(&mut self, page: &RelPath) {
        let graph = self.graph;
        let Ok(text) = graph.workspace().read(page) else { return };
        for tag in text.content.split("<script").skip(1).filter_map(|rest| rest.split('>').next()) {
            let attributes = words(tag);
            let value = |name: &str| {
                attributes.iter().find(|word| word.previous == name).map(|word| word.text)
            };
            let source = value("src")
                .and_then(|source| source.split(['?', '#']).next())
                .map(|source| source.trim_start_matches('/'));
            let Some(module) = source.and_then(|source| graph.id_of(&page.sibling(source)?)) else {
                continue;
            };
            if value("type") == Some("module") {
                self.role_mut(module).pinned = true;
            } else {
                self.leave_as_script(module, &format!("{page} has a script tag for it"));
            }
        }
    }
}
