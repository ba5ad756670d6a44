//! Statements and class members, up to the braces of their blocks.
//!
//! ```js
//! if (
//!   a &&
//!   b
//! ) {
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;

use super::Printer;
use crate::layout::doc::{Doc, docs};
use crate::layout::lower::all;
use crate::layout::tree::{At, Kind, Node, Pairing, Role};
use crate::syntax::range;

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub fn statement(self, statement: &Stmt) -> Option<Doc<'a>> {
        let end = self.semicolon();
        Some(match statement {
            Stmt::Expr(it) => docs![self.expression(&it.expr, Role::Statement)?, end],
            Stmt::Decl(it) => self.declaration(it)?,
            Stmt::Return(ReturnStmt { arg: None, .. }) => docs!["return", end],
            Stmt::Return(ReturnStmt { arg: Some(value), .. }) => {
                docs!["return ", self.returned(value)?, end]
            }
            Stmt::Throw(it) => docs!["throw ", self.returned(&it.arg)?, end],
            Stmt::Break(BreakStmt { label: None, .. }) => docs!["break", end],
            Stmt::Continue(ContinueStmt { label: None, .. }) => docs!["continue", end],
            Stmt::If(it) => self.if_statement(it)?,
            Stmt::While(it) => self.repeat(docs!["while ", self.condition(&it.test)?], &it.body)?,
            Stmt::For(it) => self.repeat(self.counting_head(it)?, &it.body)?,
            Stmt::ForIn(it) => {
                self.repeat(docs!["for ", self.each(&it.left, " in ", &it.right)?], &it.body)?
            }
            Stmt::ForOf(it) => {
                let keyword = if it.is_await { "for await " } else { "for " };
                self.repeat(docs![keyword, self.each(&it.left, " of ", &it.right)?], &it.body)?
            }
            Stmt::Switch(it) => {
                let cases =
                    self.lowering().block_after(range(&it.discriminant).end, range(it).end)?;
                docs!["switch ", self.condition(&it.discriminant)?, " ", self.whole(&cases)]
            }
            _ => return None,
        })
    }

    pub(super) fn declaration(self, declaration: &Decl) -> Option<Doc<'a>> {
        Some(match declaration {
            Decl::Var(it) => docs![
                it.declare.then_some("declare "),
                self.variables(it, false)?,
                self.semicolon()
            ]
            .group(),
            Decl::Fn(it) => {
                let function = self.lowering().function(Some(&it.ident), &it.function)?;
                docs![it.declare.then_some("declare "), self.terminated(&function)]
            }
            Decl::Class(it) => self.whole(&self.lowering().class(Some(&it.ident), &it.class)?),
            Decl::TsTypeAlias(it) => docs![self.type_alias(it)?, self.semicolon()],
            _ => return None,
        })
    }

    fn type_alias(self, alias: &TsTypeAliasDecl) -> Option<Doc<'a>> {
        let lowering = self.lowering();
        let end = alias.type_params.as_ref().map_or(range(&alias.id), range).end;
        let name = lowering.node(Range::new(range(&alias.id).start, end), Kind::Name);
        let pair = lowering.pair(name, Pairing::Declarator, lowering.type_node(&alias.type_ann)?);
        Some(docs![alias.declare.then_some("declare "), "type ", self.whole(&pair)])
    }

    /// With a semicolon, unless it ends in a block.
    pub(super) fn terminated(self, node: &Node<'a>) -> Doc<'a> {
        let has_block = matches!(node.kind, Kind::Function { .. } | Kind::Class { .. });
        docs![self.whole(node), (!has_block).then(|| self.semicolon())].group()
    }

    pub fn type_member(self, member: &TsTypeElement) -> Option<Doc<'a>> {
        Some(self.terminated(&self.lowering().type_member(member)?))
    }

    pub fn decorator(self, decorator: &Decorator) -> Option<Doc<'a>> {
        Some(self.whole(&self.lowering().decorator(decorator)?))
    }

    /// Where a member starts, without the decorators that have lines of their own.
    pub fn own_start(self, member: &ClassMember) -> u32 {
        let decorators = match member {
            ClassMember::Method(it) => &it.function.decorators[..],
            ClassMember::ClassProp(it) => &it.decorators,
            _ => &[],
        };
        let end = decorators.last().map(|it| range(it).end);
        let end = end.filter(|end| self.source().ends_line(*end));
        end.map_or(range(member).start, |end| self.source().next_token(end))
    }

    pub fn class_member(self, member: &ClassMember) -> Option<Doc<'a>> {
        let (lowering, start) = (self.lowering(), self.own_start(member));
        let method = match member {
            ClassMember::Method(it) => lowering.method(start, &it.key, &it.function)?,
            ClassMember::PrivateMethod(it) => lowering.method(start, &it.key, &it.function)?,
            ClassMember::Constructor(it) => {
                let head = vec![Range::new(start, range(&it.key).end).of(self.text)];
                let parameters = all(&it.params, |it| lowering.constructor_parameter(it))?;
                lowering.callable(range(it), head, parameters, &it.body)?
            }
            ClassMember::ClassProp(it) => {
                let name = lowering.typed_name((start, range(&it.key).end), &it.type_ann)?;
                return self.field(name, &it.value);
            }
            ClassMember::PrivateProp(it) => {
                let name = lowering.typed_name((start, range(&it.key).end), &it.type_ann)?;
                return self.field(name, &it.value);
            }
            _ => return None,
        };
        Some(self.terminated(&method))
    }

    /// Without semicolons, whether a field needs one depends on the next member.
    fn field(self, name: Node<'a>, value: &Option<Box<Expr>>) -> Option<Doc<'a>> {
        let lowering = self.lowering();
        let field = match value {
            Some(value) => lowering.pair(name, Pairing::ClassField, lowering.expr(value)?),
            None => name,
        };
        let has_semicolon = self.text[field.range.end as usize..].starts_with(';');
        Some(docs![self.whole(&field), if has_semicolon { ";" } else { self.semicolon() }])
    }

    pub(super) fn whole(self, node: &Node<'a>) -> Doc<'a> {
        self.node(At::root(node, Role::Other))
    }

    pub(super) fn expression(self, expr: &Expr, role: Role) -> Option<Doc<'a>> {
        Some(self.node(At::root(&self.lowering().expr(expr)?, role)))
    }

    fn variables(self, declaration: &VarDecl, is_in_loop: bool) -> Option<Doc<'a>> {
        let lowering = self.lowering();
        let declarator = |it: &VarDeclarator| {
            let name = lowering.pattern(&it.name)?;
            let doc = match &it.init {
                Some(value) => {
                    self.whole(&lowering.pair(name, Pairing::Declarator, lowering.expr(value)?))
                }
                None => self.node(At::root(&name, Role::Target)).group(),
            };
            Some(self.with_comments(range(it), doc))
        };
        let declarators: Vec<_> =
            declaration.decls.iter().map(declarator).collect::<Option<_>>()?;
        let has_values = declaration.decls.iter().any(|it| it.init.is_some());
        let gap = if has_values && !is_in_loop { Doc::hard_line() } else { Doc::line() };
        let list = Doc::join(declarators, &docs![",", gap]);
        let list = if declaration.decls.len() > 1 { list.indent() } else { list };
        Some(docs![declaration.kind.as_str(), " ", list])
    }

    fn returned(self, value: &Expr) -> Option<Doc<'a>> {
        let node = self.lowering().expr(value)?;
        let at = At::root(&node, Role::Returned);
        if !node.is_binary() {
            // Releases differ on the parentheses of a sequence.
            return (!matches!(node.kind, Kind::Sequence(_))).then(|| self.node(at));
        }
        let (open, close) = (Doc::if_broken("(", ""), Doc::if_broken(")", ""));
        Some(docs![open, self.without_parens(at).set_off(), close].group())
    }

    fn condition(self, test: &Expr) -> Option<Doc<'a>> {
        Some(docs!["(", self.expression(test, Role::Condition)?.set_off().group(), ")"])
    }

    /// The branches of `else if` are taken in a loop, since there may be thousands.
    fn if_statement(self, mut statement: &IfStmt) -> Option<Doc<'a>> {
        let mut parts = Vec::new();
        loop {
            let test = self.condition(&statement.test)?;
            parts.push(docs!["if ", test, self.clause(&statement.cons, true)?].group());
            let Some(otherwise) = &statement.alt else { break };
            let gap = if statement.cons.is_block() { " ".into() } else { Doc::hard_line() };
            parts.push(docs![gap, "else"]);
            let Stmt::If(next) = &**otherwise else {
                parts.push(self.clause(otherwise, true)?.group());
                break;
            };
            parts.push(" ".into());
            statement = next;
        }
        Some(Doc::from_iter(parts))
    }

    fn repeat(self, head: Doc<'a>, body: &Stmt) -> Option<Doc<'a>> {
        Some(docs![head, self.clause(body, false)?].group())
    }

    /// What a condition or a loop governs. An empty branch has its braces on two lines.
    fn clause(self, body: &Stmt, is_branch: bool) -> Option<Doc<'a>> {
        let Stmt::Block(block) = body else {
            return Some(docs![Doc::line(), self.statement(body)?].indent());
        };
        let block = self.lowering().block(range(block))?;
        Some(match block.kind {
            Kind::Block(None) if is_branch => docs![" {", Doc::hard_line(), "}"],
            _ => docs![" ", self.whole(&block)],
        })
    }

    fn counting_head(self, statement: &ForStmt) -> Option<Doc<'a>> {
        let part = |expr: &Option<Box<Expr>>| match expr {
            Some(expr) => self.expression(expr, Role::LoopHead),
            None => Some("".into()),
        };
        let start = match statement.init.as_ref()? {
            VarDeclOrExpr::VarDecl(it) => self.variables(it, true)?.group(),
            VarDeclOrExpr::Expr(it) => self.expression(it, Role::LoopHead)?,
        };
        let parts = [start, part(&statement.test)?, part(&statement.update)?];
        Some(docs!["for (", Doc::join(parts, &docs![";", Doc::line()]).set_off().group(), ")"])
    }

    fn each(self, variable: &ForHead, keyword: &'static str, values: &Expr) -> Option<Doc<'a>> {
        let variable = match variable {
            ForHead::VarDecl(it) => self.variables(it, true)?.group(),
            ForHead::Pat(it) => self.node(At::root(&self.lowering().pattern(it)?, Role::Target)),
            ForHead::UsingDecl(_) => return None,
        };
        Some(docs!["(", variable, keyword, self.expression(values, Role::Other)?, ")"])
    }
}
