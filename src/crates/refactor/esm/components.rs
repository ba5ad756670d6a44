//! Converts the CommonJS in a component's script. The migration then starts from the result.
//!
//! ```js
//! const { slug } = require('./slug');             // import { slug } from './slug';
//! const Card = require('./Card.vue').default;     // import Card from './Card.vue';
//! module.exports = { components: { Card } };      // export default { components: { Card } };
//! ```
//!
//! Only a bundler runs such a script, and it goes on following any `require` that is left.

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, Range, RelPath, TextEditBuilder};
use regraft_base::workspace::Workspace;
use regraft_js::components::{self, Component, is_component, parsable};
use regraft_js::project::{Resolved, Rules};
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::{Name, Role};
use regraft_js::syntax::expr::string_literal;
use regraft_js::syntax::{Goal, Language, parse, range};
use swc_atoms::Atom;
use swc_ecma_ast::*;

pub fn convert(workspace: &Arc<Workspace>, is_wanted: impl Fn(&RelPath) -> bool) -> ChangeSet {
    let has_commonjs = |path: &&RelPath| {
        let has = |text: &str| text.contains("require(") || text.contains("module.exports");
        is_component(path) && is_wanted(path) && workspace.read_whole(path).is_ok_and(has)
    };
    let paths: Vec<_> = workspace.files().filter(has_commonjs).collect();
    // That loader runs a component in the browser, as CommonJS.
    let is_loaded_raw = |path: &RelPath| {
        matches!(path.extension(), "html" | "js")
            && workspace.read_whole(path).is_ok_and(|it| it.contains("httpVueLoader"))
    };
    if paths.is_empty() || workspace.files().any(is_loaded_raw) {
        return ChangeSet::default();
    }
    let files = Files::new(workspace);
    ChangeSet::new(paths.into_iter().filter_map(|path| change(&files, files.id(path)?)).collect())
}

fn change(files: &Files<'_>, file: FileId) -> Option<FileChange> {
    let (path, text) = (files.path(file), files.text(file));
    let flat = Component::of_blocks(path, text).flat(text);
    let parsed =
        parse(&parsable(path, &flat), components::language(path, text), Goal::CommonJs).ok()?;
    let statements: Vec<_> = match &parsed.program {
        Program::Module(module) => module.body.iter().filter_map(ModuleItem::as_stmt).collect(),
        Program::Script(script) => script.body.iter().collect(),
    };
    let index = files.parsed(file)?.as_ref().ok()?;
    let globals = |name: &str| {
        index.spelt(&name.into()).filter(|it| it.1.is_lexical() && it.1.symbol().is_none()).count()
    };
    let mut edit = TextEditBuilder::default();
    // webpack rejects `module.exports` beside an `import`.
    let export = statements.iter().find_map(|it| exports_target(it));
    if globals("exports") > 0 || globals("module") > usize::from(export.is_some()) {
        return None;
    }
    export.into_iter().for_each(|target| edit.replace(target, "export default "));
    // An import runs first, so only those before any other code can become one.
    let is_directive = |it: &&&Stmt| it.as_expr().is_some_and(|it| it.expr.is_lit());
    for statement in statements.iter().skip_while(is_directive) {
        let Some((replaced, import)) = import_for(files, file, statement) else { break };
        let is_written = |name: &Name| {
            name.role == Role::Write
                && name
                    .symbol()
                    .is_some_and(|it| replaced.contains(index[index.scopes[it].declaration].range))
        };
        if index.names.iter().any(is_written)
            || parsed.comments.iter().any(|it| replaced.contains(*it))
        {
            break;
        }
        edit.replace(replaced, import);
    }
    let (edit, executable) = (edit.finish().ok()?, files.workspace.read(path).ok()?.executable);
    FileChange::splice(path.clone(), path.clone(), &Arc::from(text), &edit, executable)
}

/// The `module.exports =` of such a statement.
fn exports_target(statement: &Stmt) -> Option<Range> {
    let assign = statement.as_expr()?.expr.as_assign().filter(|it| it.op == AssignOp::Assign)?;
    let member = assign.left.as_simple()?.as_member()?;
    let is_exports = member.obj.is_ident_ref_to("module") && member.prop.is_ident_with("exports");
    is_exports.then(|| Range::new(range(assign).start, range(&assign.right).start))
}

/// What an import replaces of the statement, and its text.
fn import_for(files: &Files<'_>, file: FileId, statement: &Stmt) -> Option<(Range, String)> {
    let text = files.text(file);
    let (pattern, value) = match statement {
        Stmt::Expr(statement) => (None, &*statement.expr),
        Stmt::Decl(Decl::Var(variables)) => match &variables.decls[..] {
            [only] => (Some(&only.name), only.init.as_deref()?),
            _ => return None,
        },
        _ => return None,
    };
    let default = value.as_member().filter(|it| it.prop.is_ident_with("default"));
    let call = default.map_or(value, |it| &it.obj).as_call()?;
    let argument = &*call
        .args
        .first()
        .filter(|_| call.callee.as_expr().is_some_and(|it| it.is_ident_ref_to("require")))?
        .expr;
    let Resolved::Own(target) =
        files.project.resolve_source(files.path(file), string_literal(argument)?.0, Rules::Require)
    else {
        return None;
    };
    let source = Some(range(argument).of(text)).filter(|it| !it.starts_with('`'))?;
    let whole = Range::new(range(statement).start, range(value).end);
    let Some(pattern) = pattern else { return Some((whole, format!("import {source}"))) };
    let is_module = is_component(&target) || files.index(files.id(&target)?).has_module_syntax;
    let is_marked =
        Language::of(&target).is_some() && files.text(files.id(&target)?).contains("__esModule");
    let names = match (pattern, default, is_module) {
        _ if is_marked => return None,
        (Pat::Ident(name), ..) if name.type_ann.is_some() => return None,
        (Pat::Ident(name), Some(_), true) | (Pat::Ident(name), None, false) => name.sym.to_string(),
        (Pat::Ident(name), None, true) => format!("* as {}", name.sym),
        (Pat::Object(object), None, _) if object.type_ann.is_none() => {
            let exports = &files.index(files.id(&target)?).members;
            let is_exported = |name: &Atom| exports.contains_key(&(None, name.clone()));
            let is_plain = |it: &ObjectPatProp| match it {
                ObjectPatProp::Assign(it) => it.value.is_none() && is_exported(&it.key.sym),
                ObjectPatProp::KeyValue(it) => {
                    it.key.as_ident().is_some_and(|key| is_exported(&key.sym))
                        && it.value.is_ident()
                }
                ObjectPatProp::Rest(_) => false,
            };
            object
                .props
                .iter()
                .all(is_plain)
                .then(|| range(object).of(text).replace(": ", ":").replace(':', " as "))?
        }
        _ => return None,
    };
    Some((whole, format!("import {names} from {source}")))
}
