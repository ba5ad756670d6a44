//! Every place in a file where a name could be that of a member.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::templates::offsets;
use crate::components::{Component, is_component, parse_file};
use crate::symbols::files::{FileId, Files};
use crate::syntax::expr::{callee_names, string_literal, unquoted};
use crate::syntax::range;

#[derive(Clone, Debug)]
pub struct Spot {
    pub file: FileId,
    /// Without quotes.
    pub range: Range,
    pub kind: Kind,
    /// The class, type or variable that it is a member of, if that is written around it.
    pub owner: Option<Atom>,
    /// In `key: variable`, the variable.
    pub value: Option<(Atom, Range)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// In a class or a type, whose body has room for another at `body`.
    Declaration { body: u32, prefix: &'static str, is_decorated: bool },
    /// `constructor(public name)`, which is a variable too.
    Parameter { body: u32 },
    /// `a.name`, `a['name']`, `const { name: b } = a`
    Read,
    /// `a.name = 1`, `<A name={1} />`
    Write,
    /// `{ name: 1 }`
    Key,
    /// `{ name }`
    Shorthand { is_pattern: bool },
    /// `'name'`, anywhere else.
    String,
    /// An attribute or an instance's member in a component's markup.
    Markup,
    /// `{@link A.name}`
    Doc,
}

#[derive(Default)]
pub struct Spots {
    pub all: Vec<Spot>,
    pub comments: Vec<Range>,
}

/// `None` if it does not parse.
pub fn spots(files: &Files<'_>, file: FileId, name: &str) -> Option<Spots> {
    let (path, text) = (files.path(file), files.text(file));
    let _file = regraft_base::in_flight::enter(path.as_str());
    let parsed = parse_file(path, text, files.language(file)).ok()?;
    let mut walk = Walk { file, text, name, owner: None, body: 0, found: Vec::new() };
    parsed.program.visit_with(&mut walk);
    if is_component(path) {
        walk.markup(files, &Component::read(path, text).ok()?);
    }
    let mut all = walk.found;
    all.sort_by_key(|it| it.range);
    all.dedup_by_key(|it| it.range);
    Some(Spots { all, comments: parsed.comments })
}

struct Walk<'a> {
    file: FileId,
    text: &'a str,
    name: &'a str,
    owner: Option<Atom>,
    body: u32,
    found: Vec<Spot>,
}

fn key_of(key: &PropName) -> Option<(&str, Range)> {
    match key {
        PropName::Ident(name) => Some((&name.sym, range(name))),
        PropName::Str(string) => Some(unquoted(string)),
        PropName::Computed(computed) => string_literal(&computed.expr),
        PropName::Num(_) | PropName::BigInt(_) => None,
    }
}

/// swc stretches a binding over its type.
fn token(ident: &Ident) -> (&str, Range) {
    let start = range(ident).start;
    (&ident.sym, Range::new(start, start + ident.sym.len() as u32))
}

impl Walk<'_> {
    fn add(&mut self, key: Option<(&str, Range)>, kind: Kind) -> Option<&mut Spot> {
        let (_, range) = key.filter(|it| it.0 == self.name)?;
        let is_owned = !matches!(
            kind,
            Kind::Read | Kind::Write | Kind::String | Kind::Shorthand { is_pattern: true }
        );
        let owner = self.owner.clone().filter(|_| is_owned);
        self.found.push(Spot { file: self.file, range, kind, owner, value: None });
        self.found.last_mut()
    }

    fn add_pair(&mut self, key: &PropName, kind: Kind, value: Option<&Ident>) {
        if let Some(spot) = self.add(key_of(key), kind).filter(|_| key.is_ident()) {
            spot.value = value.map(|it| (it.sym.clone(), token(it).1));
        }
    }

    fn declare(
        &mut self,
        key: Option<(&str, Range)>,
        prefix: &'static str,
        decorators: &[Decorator],
    ) {
        self.add(
            key,
            Kind::Declaration { body: self.body, prefix, is_decorated: !decorators.is_empty() },
        );
    }

    fn inside(&mut self, owner: Option<&Ident>, node: &impl VisitWith<Self>) {
        let outer = std::mem::replace(&mut self.owner, owner.map(|it| it.sym.clone()));
        node.visit_children_with(self);
        self.owner = outer;
    }

    fn access(&mut self, member: &MemberExpr, kind: Kind) {
        let key = match &member.prop {
            MemberProp::Ident(name) => Some((&*name.sym, range(name))),
            MemberProp::Computed(computed) => string_literal(&computed.expr),
            MemberProp::PrivateName(_) => None,
        };
        // In JavaScript, `this.name = 1` and `A.prototype.name = f` declare it.
        let owner = match &*member.obj {
            Expr::This(_) => self.owner.clone(),
            Expr::Member(inner) if inner.prop.is_ident_with("prototype") => {
                inner.obj.as_ident().map(|it| it.sym.clone())
            }
            _ => None,
        };
        if let Some(spot) = self.add(key, kind).filter(|_| kind == Kind::Write) {
            spot.owner = owner;
        }
        member.visit_children_with(self);
    }

    /// Angular's and Vue's `template: '<p>{{ name }}</p>'`.
    fn inline_template(&mut self, pair: &KeyValueProp) {
        if key_of(&pair.key).is_some_and(|it| it.0 == "template")
            && (pair.value.is_lit() || pair.value.is_tpl())
        {
            let (whole, name) = (range(&*pair.value), self.name);
            for start in offsets(whole.of(self.text), name).map(|it| whole.start + it as u32) {
                self.add(Some((name, Range::new(start, start + name.len() as u32))), Kind::Markup);
            }
        }
    }

    /// A prop at a tag, in either spelling, and a name that Vue looks up in the instance.
    fn markup(&mut self, files: &Files<'_>, component: &Component) {
        let (text, index) = (files.text(self.file), files.index(self.file));
        let is_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '-');
        for spelling in [self.name.to_owned(), crate::components::kebab_case(self.name)] {
            for (start, _) in text.match_indices(&spelling) {
                let (before, after) = (&text[..start], &text[start + spelling.len()..]);
                let at = Range::new(start as u32, (start + spelling.len()) as u32);
                let is_attribute = before.rfind('<') > before.rfind("/>").max(before.rfind("\">"))
                    && before.ends_with([' ', '\t', '\n', ':', '@', '{'])
                    && before.rsplit('<').next().is_some_and(|tag| {
                        component.tags.iter().any(|it| it.0.start as usize == start - tag.len())
                    });
                let is_bound = index.names.iter().any(|it| it.range == at && it.symbol().is_some());
                let is_member = component.expression_around(at).is_some() && !is_bound;
                let is_in_markup = component.blocks.iter().all(|it| !it.contains(at));
                if (is_attribute || is_member)
                    && is_in_markup
                    && !before.ends_with(is_word)
                    && !after.starts_with(is_word)
                {
                    self.add(Some((self.name, at)), Kind::Markup);
                }
            }
        }
    }
}

impl Visit for Walk<'_> {
    fn visit_class_decl(&mut self, class: &ClassDecl) {
        self.inside(Some(&class.ident), class);
    }

    fn visit_class_expr(&mut self, class: &ClassExpr) {
        match &class.ident {
            Some(name) => self.inside(Some(name), class),
            None => class.visit_children_with(self),
        }
    }

    fn visit_fn_decl(&mut self, function: &FnDecl) {
        self.inside(Some(&function.ident), function);
    }

    fn visit_ts_interface_decl(&mut self, interface: &TsInterfaceDecl) {
        self.inside(Some(&interface.id), interface);
    }

    fn visit_ts_type_alias_decl(&mut self, alias: &TsTypeAliasDecl) {
        self.inside(Some(&alias.id), alias);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        self.inside(declarator.name.as_ident().map(|it| &it.id), declarator);
    }

    fn visit_class_member(&mut self, member: &ClassMember) {
        let (key, is_static, decorators) = match member {
            ClassMember::Method(it) => (key_of(&it.key), it.is_static, &it.function.decorators[..]),
            ClassMember::ClassProp(it) => (key_of(&it.key), it.is_static, &it.decorators[..]),
            ClassMember::AutoAccessor(it) => {
                (it.key.as_public().and_then(key_of), it.is_static, &it.decorators[..])
            }
            _ => (None, false, &[][..]),
        };
        self.body = decorators.iter().map(|it| range(it).start).fold(range(member).start, u32::min);
        self.declare(key, if is_static { "declare static " } else { "declare " }, decorators);
        member.visit_children_with(self);
    }

    fn visit_ts_param_prop(&mut self, property: &TsParamProp) {
        let name = match &property.param {
            TsParamPropParam::Ident(name) => Some(name),
            TsParamPropParam::Assign(assign) => assign.left.as_ident(),
        };
        self.add(name.map(|it| token(&it.id)), Kind::Parameter { body: self.body });
        property.visit_children_with(self);
    }

    fn visit_ts_type_element(&mut self, element: &TsTypeElement) {
        let key = match element {
            TsTypeElement::TsPropertySignature(it) => Some((&*it.key, it.computed)),
            TsTypeElement::TsMethodSignature(it) => Some((&*it.key, it.computed)),
            TsTypeElement::TsGetterSignature(it) => Some((&*it.key, it.computed)),
            TsTypeElement::TsSetterSignature(it) => Some((&*it.key, it.computed)),
            _ => None,
        };
        self.body = range(element).start;
        let key = key.and_then(|(key, is_computed)| {
            key.as_ident().filter(|_| !is_computed).map(token).or(string_literal(key))
        });
        self.declare(key, "", &[]);
        element.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::Shorthand(name) => {
                self.add(Some(token(name)), Kind::Shorthand { is_pattern: false });
            }
            Prop::KeyValue(pair) => {
                self.add_pair(&pair.key, Kind::Key, pair.value.as_ident());
                self.inline_template(pair);
            }
            Prop::Getter(GetterProp { key, .. })
            | Prop::Setter(SetterProp { key, .. })
            | Prop::Method(MethodProp { key, .. }) => self.add_pair(key, Kind::Key, None),
            Prop::Assign(_) => {}
        }
        property.visit_children_with(self);
    }

    fn visit_object_pat_prop(&mut self, property: &ObjectPatProp) {
        match property {
            ObjectPatProp::Assign(it) => {
                self.add(Some(token(&it.key.id)), Kind::Shorthand { is_pattern: true });
            }
            ObjectPatProp::KeyValue(pair) => {
                let target = pair.value.as_assign().map_or(&pair.value, |it| &it.left);
                self.add_pair(&pair.key, Kind::Read, target.as_ident().map(|it| &it.id));
            }
            ObjectPatProp::Rest(_) => {}
        }
        property.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        self.access(member, Kind::Read);
    }

    fn visit_simple_assign_target(&mut self, target: &SimpleAssignTarget) {
        match target {
            SimpleAssignTarget::Member(member) => self.access(member, Kind::Write),
            other => other.visit_children_with(self),
        }
    }

    fn visit_super_prop(&mut self, property: &SuperProp) {
        self.add(property.as_ident().map(|it| (&*it.sym, range(it))), Kind::Read);
        property.visit_children_with(self);
    }

    fn visit_ts_qualified_name(&mut self, name: &TsQualifiedName) {
        self.add(Some((&name.right.sym, range(&name.right))), Kind::Read);
        name.visit_children_with(self);
    }

    fn visit_jsx_member_expr(&mut self, member: &JSXMemberExpr) {
        self.add(Some((&member.prop.sym, range(&member.prop))), Kind::Read);
        member.visit_children_with(self);
    }

    /// The attributes of an HTML element are the browser's.
    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement) {
        let is_html = matches!(&element.name, JSXElementName::Ident(it) if crate::symbols::is_html_tag(&it.sym));
        for attribute in &element.attrs {
            if let (
                JSXAttrOrSpread::JSXAttr(JSXAttr { name: JSXAttrName::Ident(name), .. }),
                false,
            ) = (attribute, is_html)
            {
                self.add(Some((&name.sym, range(name))), Kind::Write);
            }
        }
        element.visit_children_with(self);
    }

    fn visit_import_decl(&mut self, _: &ImportDecl) {}

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let callee = call.callee.as_expr().map(|it| callee_names(it));
        let has_title =
            matches!(callee, Some(("", "describe" | "it" | "require" | "suite" | "test")));
        call.callee.visit_with(self);
        call.type_args.visit_with(self);
        call.args
            .iter()
            .enumerate()
            .filter(|(at, it)| !(has_title && *at == 0 && it.expr.is_lit()))
            .for_each(|it| it.1.visit_with(self));
    }

    fn visit_str(&mut self, string: &Str) {
        self.add(Some(unquoted(string)), Kind::String);
    }

    fn visit_tpl(&mut self, template: &Tpl) {
        self.add(
            template
                .quasis
                .first()
                .filter(|_| template.exprs.is_empty())
                .map(|it| (&*it.raw, range(it))),
            Kind::String,
        );
        template.visit_children_with(self);
    }
}
