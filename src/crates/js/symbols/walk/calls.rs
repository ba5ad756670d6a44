//! Calls that load a module, copy members, or name a member with a string.
//!
//! ```js
//! require('./db');                Object.assign(exports, db);
//! sinon.stub(db, 'get');          Object.defineProperty(exports, 'get', descriptor);
//! ```

use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::{Key, Walker, literal_key, quoted_key};
use crate::project::{Rules, is_relative};
use crate::recognize::calls::{Evidence, Load, load_of};
use crate::recognize::factories::Returned;
use crate::recognize::loaders::Action;
use crate::recognize::paths::{Path, argument_of};
use crate::symbols::index::{Role, Value};
use crate::syntax::expr::{callee_names, member_of};
use crate::syntax::range;

/// Test doubles and reflection, called as `f(object, 'member')`.
const NAME_A_MEMBER: &[&str] =
    &["getOwnPropertyDescriptor", "hasOwn", "replaceProperty", "spy", "spyOn", "stub"];

/// Each loads the file that it is given, and calls its exports by name.
const HOSTS: &[&str] = &["pool", "wrap", "workerFarm"];

impl Walker<'_> {
    pub(super) fn dynamic_import(&mut self, arguments: &[ExprOrSpread]) -> Value {
        arguments.visit_with(self);
        arguments.iter().take(1).for_each(|first| self.note_if_computed(&first.expr));
        let specifier = arguments.first().and_then(|first| self.specifier(&first.expr));
        specifier.map_or(Value::Unknown, |key| Value::Promise(self.request(key, Rules::Import)))
    }

    pub(super) fn call(
        &mut self,
        owner: Value,
        callee: &Expr,
        arguments: &[ExprOrSpread],
    ) -> Value {
        if self.is_global(callee, "eval") {
            self.index.evals.push((self.context.scope, range(callee)));
        }
        let plain: Vec<&Expr> =
            arguments.iter().take_while(|it| it.spread.is_none()).map(|it| &*it.expr).collect();
        if let Some(value) = self.then(callee, arguments) {
            return value;
        }
        self.value(callee, Role::Call);
        let load = load_of(callee, arguments, &self.constants);
        self.note_computed_load(callee, load.map(|it| it.loader.action), &plain);
        if load.is_none() && HOSTS.contains(&callee_names(callee).1) {
            self.hosts_a_module(arguments);
        }
        let (value, used) = load
            .and_then(|load| self.load(load, callee, &plain))
            .or_else(|| self.reflect(owner, callee, &plain))
            .unwrap_or((Value::Unknown, 0));
        arguments[used..].visit_with(self);
        value
    }

    fn specifier(&self, path: &Expr) -> Option<Key> {
        literal_key(path)
            .or_else(|| Some((self.constants.path(path).specifier()?.into(), range(path))))
    }

    fn note_if_computed(&mut self, path: &Expr) {
        if self.specifier(path).is_none() {
            self.note_computed(path);
        }
    }

    fn note_computed(&mut self, path: &Expr) {
        match path.unwrap_parens() {
            Expr::Cond(CondExpr { cons, alt, .. }) => {
                self.note_computed(cons);
                self.note_computed(alt);
            }
            _ => self.index.computed_loads.push((self.constants.path(path), range(path))),
        }
    }

    /// Notes a call that loads or lists files which its first argument does not name one by one.
    fn note_computed_load(&mut self, callee: &Expr, action: Option<Action>, arguments: &[&Expr]) {
        let Some(first) = arguments.first() else { return };
        let before_wildcard = |path: Path| {
            let text = path.text.split(['*', '{']).next().unwrap_or("").to_owned();
            Path { text, is_complete: false, ..path }
        };
        let folder = |path: Path| match path.is_complete {
            true => Path { text: path.text + "/", is_complete: false, ..path },
            false => path,
        };
        let path = || self.constants.path(first);
        let start = match callee_names(callee) {
            _ if action == Some(Action::Folder) => folder(path()),
            _ if action == Some(Action::Glob) => before_wildcard(path()),
            (_, "map" | "forEach") if first.is_ident_ref_to("require") => Path::default(),
            (_, "readdir" | "readdirSync" | "opendir" | "opendirSync") => {
                return self.index.listed_folders.push(folder(path()).on_disk());
            }
            (_, "glob" | "globSync") | ("glob", "sync") => {
                return self.index.listed_folders.push(before_wildcard(path()).on_disk());
            }
            _ if action == Some(Action::Require) => {
                return self.note_if_computed(first);
            }
            _ => return,
        };
        self.index.computed_loads.push((start, range(*first)));
    }

    /// `import('./x').then(module => ...)`
    fn then(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) -> Option<Value> {
        let promise = member_of(callee)?;
        if callee_names(callee).1 != "then"
            || !promise.obj.unwrap_parens().as_call()?.callee.is_import()
        {
            return None;
        }
        let (handler, others) = arguments.split_first()?;
        let module = match self.value(&promise.obj, Role::Read) {
            Value::Promise(request) => Value::Module(request),
            _ => Value::Unknown,
        };
        match &*handler.expr {
            Expr::Arrow(arrow) => drop(self.arrow(arrow, module)),
            Expr::Fn(FnExpr { ident: None, function }) => {
                self.function(function, Value::Unknown, module);
            }
            other => {
                self.leak(module, range(&promise.obj), false);
                self.hand_on(other);
            }
        }
        Some(self.opaque(others))
    }

    /// Walks a call to a loader. Returns its value, and how many arguments have been walked.
    fn load(&mut self, load: Load, callee: &Expr, arguments: &[&Expr]) -> Option<(Value, usize)> {
        let (action, path) = (load.loader.action, arguments.first()?);
        if matches!(action, Action::Folder | Action::Glob | Action::Configure) {
            return None;
        }
        // `const load = createRequire(import.meta.url)` is how an ES module says it.
        let is_own_name =
            load.evidence == Evidence::OwnRequire && !callee.is_ident_ref_to("require");
        self.index.uses_commonjs |= action == Action::Require && !is_own_name;
        let request = self.request(self.specifier(path)?, load.loader.rules());
        self.inspect(path);
        let module = Value::Module(request);
        match (action, arguments.get(1)) {
            (Action::Mock, Some(factory)) => {
                self.index.mock_factories.push(range(*factory));
                let object = Returned::by(factory).and_then(|it| it.object());
                self.mocks.extend(object.map(|it| (range(it), module)));
            }
            (Action::Stubbing { keys_are_the_callers }, Some(Expr::Object(stubs))) => {
                let loaded = self.index[request].specifier.clone();
                self.note_stubs(
                    stubs,
                    (!keys_are_the_callers).then_some(&*loaded),
                    load.loader.rules(),
                );
            }
            _ => {}
        }
        let value = match action {
            Action::Require | Action::Stubbing { .. } => module,
            Action::Import => Value::Promise(request),
            _ => Value::Unknown,
        };
        Some((value, 1))
    }

    /// `{ './db': { save } }`, whose keys are specifiers of this file, or of the module `read_in`.
    fn note_stubs(&mut self, stubs: &ObjectLit, read_in: Option<&str>, rules: Rules) {
        for stub in stubs.props.iter().filter_map(|it| it.as_prop()?.as_key_value()) {
            let Some((key, object)) = stub.key.as_str().zip(stub.value.as_object()) else {
                continue;
            };
            let (specifier, at) = quoted_key(key);
            let specifier = match read_in.and_then(|it| it.rsplit_once('/')) {
                Some((folder, _)) if is_relative(&specifier) => {
                    format!("{folder}/{specifier}").into()
                }
                _ => specifier,
            };
            let request = self.request((specifier, at), rules);
            self.mocks.insert(range(object), Value::Module(request));
        }
    }

    /// `new Worker(require.resolve('./task'))` may load that module, and have its exports as members.
    pub(super) fn hosts_a_module(&mut self, arguments: &[ExprOrSpread]) -> bool {
        let Some(first) = arguments.first().map(|it| &*it.expr) else { return false };
        let is_script = |path: &String| {
            is_relative(path)
                && (path.ends_with("js")
                    || path.ends_with(".ts")
                    || argument_of(first, "resolve").is_some())
        };
        let Some(path) =
            self.constants.path(first).specifier().filter(|it| is_script(it) && !first.is_lit())
        else {
            return false;
        };
        let request =
            self.request((path.replace("/./", "/").into(), range(first)), Rules::Compiler);
        self.leak(Value::Module(request), range(first), false);
        true
    }

    /// Walks a call that copies or names members. Returns its value, and how many arguments have
    /// been walked.
    fn reflect(
        &mut self,
        owner: Value,
        callee: &Expr,
        arguments: &[&Expr],
    ) -> Option<(Value, usize)> {
        match (callee_names(callee), arguments) {
            (("Object", "freeze" | "seal"), [object]) => {
                Some((self.value_for(owner, object, Role::Read), 1))
            }
            (("Object", "assign"), [target, sources @ ..]) => {
                let value = self.value_for(owner, target, Role::Read);
                let receiver = if value == Value::Literal { owner } else { value };
                sources.iter().for_each(|source| self.spread(receiver, source));
                let is_copy = value == Value::Literal && !sources.iter().all(|it| it.is_object());
                Some((if is_copy { Value::Copy } else { value }, arguments.len()))
            }
            ((_, "__exportStar"), [source, target]) => {
                let receiver = self.value(target, Role::Read);
                self.spread(receiver, source);
                Some((Value::Unknown, 2))
            }
            ((object_name, method), [object, key, ..]) => {
                let key = literal_key(key)?;
                let value = self.value(object, Role::Read);
                if method == "defineProperty" {
                    let name = self.member(value, key, Role::Write);
                    self.assign(name, Value::Unknown, range(*object));
                } else if NAME_A_MEMBER.contains(&method)
                    || matches!((object_name, method), ("mock", "method") | ("sinon", "replace"))
                    || (object_name, method) == ("hasOwnProperty", "call")
                {
                    self.member(value, key, Role::Read);
                } else {
                    // Any other function may use the string as a key too.
                    self.leak(value, range(*object), false);
                    if object.is_ident() {
                        self.member(Value::Unknown, key, Role::Read);
                    }
                }
                Some((Value::Unknown, 2))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::project::Rules;
    use crate::symbols::index::{Index, Target, Value};
    use crate::syntax::Language;

    fn index(code: &str) -> Index {
        crate::symbols::walk::index(code, Language::TypeScript).unwrap()
    }

    /// The module of which `code` has a member named `get`, and how that is resolved.
    fn owner_of_get(code: &str) -> Option<(String, Rules)> {
        let index = index(code);
        let (_, name) = index.spelt(&"get".into()).next()?;
        let Target::Member(Value::Module(request)) = name.target else { return None };
        Some((index[request].specifier.to_string(), index[request].rules))
    }

    #[test]
    fn a_loader_under_another_name_gives_the_module() {
        let code = "const load = require('proxyquire').noCallThru(); load('./db', {}).get()";
        assert_eq!(owner_of_get(code), Some(("./db".into(), Rules::Require)));
    }

    #[test]
    fn the_keys_of_a_factory_are_members_of_what_vitest_imports() {
        let code = "vi.mock('./db', () => ({ get: vi.fn() }) as any)";
        assert_eq!(owner_of_get(code), Some(("./db".into(), Rules::Import)));
    }
}
