//! ncc. From 0.29 on, its output is an ES module if its entry is one to Node.
//!
//! ```text
//! ncc build src/index.js -o dist
//! ```

use super::{Build, Command, Exports, Interop, Meta, Output, OutputFormat, Reader, Site};
use crate::tools::runtimes::ACTION_FILES;

const VALUED: &[&str] = &["-o", "--out", "-e", "--external", "--license", "--target"];

pub fn of_command(site: Site<'_>, command: &Command) -> Option<Build> {
    let mut operands = command.operands(VALUED);
    operands.next().filter(|action| *action == "build")?;
    let entry = site.module(operands.next().unwrap_or("."))?;
    let is_recent = |version| {
        site.has_version("@vercel/ncc", version)
            && site.graph.version_of(site.package, "@zeit/ncc").is_none()
    };
    let reader = Reader {
        interop: if is_recent((0, 29)) { Interop::Node } else { Interop::Unknown },
        // It finds the assets that `__dirname` leads to, and none by `import.meta.dirname`.
        meta: if is_recent((0, 36)) { Meta::Url } else { Meta::Nothing },
        copies_assets: true,
        leaves_created_require: is_recent((0, 36)),
        json_attributes: is_recent((0, 39)) || has_attributes(site),
        node_prefix: is_recent((0, 34)),
        any_extension: is_recent((0, 29)),
        ..Reader::plain("ncc")
    };
    let folder = site.folder.join(command.value(&["-o", "--out"]).unwrap_or("dist"))?;
    let format = if is_recent((0, 29)) { OutputFormat::LikeInput } else { OutputFormat::CommonJs };
    let has_file = |name| site.graph.workspace().kind(site.folder.child(name).as_str()).is_some();
    let is_action = ACTION_FILES.into_iter().any(has_file);
    Some(Build {
        inputs: vec![entry],
        outputs: vec![Output::of_folder(folder, format)],
        exports: if is_action { Exports::Nothing } else { Exports::Namespace },
        externals: command.values(&["-e", "--external"]).map(str::to_owned).collect(),
        ..site.build(reader, command)
    })
}

/// They came with 0.38.2, and a [`Version`](crate::project::Version) has no third number.
fn has_attributes(site: Site<'_>) -> bool {
    let manifest = site.folder.child("package.json");
    let resolver = &site.graph.resolver;
    let found =
        resolver.resolve(&manifest, "@vercel/ncc/package.json", crate::project::Rules::Require);
    let text = resolver.path_of(found).and_then(|path| resolver.read(&path));
    let installed = text.and_then(|text| crate::project::Manifest::parse(&text).ok());
    let patch =
        installed.and_then(|it| it.text("version")?.strip_prefix("0.38.")?.parse::<u32>().ok());
    patch >= Some(2)
}
