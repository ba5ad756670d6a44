//! Expressions and patterns, with only the differences that matter to their layout.

use regraft_base::edit::Range;
use swc_ecma_ast::BinaryOp;

pub struct Node<'a> {
    /// With its parentheses.
    pub range: Range,
    /// Without them.
    pub text: &'a str,
    pub has_parens: bool,
    pub kind: Kind<'a>,
    /// The type of a variable or of a function's result, or the type arguments of a call or a type.
    pub types: Option<Child<'a>>,
}

pub type Child<'a> = Box<Node<'a>>;

pub enum Kind<'a> {
    Name,
    This,
    /// `import.meta`
    Meta,
    /// The callee of `import()`.
    Import,
    Number,
    String,
    Regex,
    Boolean,
    /// Any other single word, such as `null` or `super`.
    Word,
    /// `texts` lie around the `values`.
    Template {
        tag: Option<Child<'a>>,
        texts: Vec<Range>,
        values: Vec<Node<'a>>,
    },
    Array(Vec<Node<'a>>),
    Object {
        properties: Vec<Node<'a>>,
        is_pattern: bool,
    },
    /// `/** @type {A} */ (a)`, with its comment.
    Cast(&'a str, Child<'a>),
    /// `[key]`, in a literal or after an object.
    Computed(Child<'a>),
    Pair {
        left: Child<'a>,
        pairing: Pairing,
        right: Child<'a>,
    },
    /// `a = 1` in a pattern.
    Defaulted(Child<'a>, Child<'a>),
    /// Also `await `, `yield ` and `...`. A word comes with its space.
    Prefix(&'static str, Child<'a>),
    /// Also `!`, and the brackets after a type.
    Postfix(Child<'a>, &'a str),
    Binary(Child<'a>, BinaryOp, Child<'a>),
    Conditional {
        test: Child<'a>,
        consequent: Child<'a>,
        alternate: Child<'a>,
    },
    Sequence(Vec<Node<'a>>),
    Member {
        object: Child<'a>,
        property: Child<'a>,
        is_optional: bool,
    },
    Call {
        callee: Child<'a>,
        arguments: Vec<Node<'a>>,
        is_optional: bool,
    },
    New {
        callee: Child<'a>,
        arguments: Vec<Node<'a>>,
    },
    /// `head` is all that comes before the parameters, also of a method.
    Function {
        head: Vec<&'a str>,
        parameters: Vec<Node<'a>>,
        body: Child<'a>,
    },
    Arrow {
        head: Vec<&'a str>,
        parameters: Vec<Node<'a>>,
        body: Child<'a>,
    },
    Class {
        name: Option<&'a str>,
        parent: Option<Child<'a>>,
        body: Child<'a>,
    },
    /// The inside of its braces, unless that is empty.
    Block(Option<Range>),
    /// A type that is more than a name, and has no place to break but its type arguments.
    Type,
    TypeArguments(Vec<Node<'a>>),
    Union(Vec<Node<'a>>),
    Intersection(Vec<Node<'a>>),
    /// A function with no body. As a type, it has an arrow before its result.
    Signature {
        head: Vec<&'a str>,
        parameters: Vec<Node<'a>>,
        is_type: bool,
    },
    /// Those of an object type that is on one line. Any other is a block.
    Members(Vec<Node<'a>>),
    /// `a as B` or `a satisfies B`
    Assertion(Child<'a>, &'static str, Child<'a>),
    /// `<B>a`, with the type first.
    AngleAssertion(Child<'a>, Child<'a>),
    /// The parameter `@Inject() private a`.
    Adorned {
        decorators: Vec<Node<'a>>,
        modifiers: &'a str,
        value: Child<'a>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    Declarator,
    Assignment(&'static str),
    Property,
    ClassField,
}

impl<'a> Node<'a> {
    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function { .. } | Kind::Arrow { .. })
    }

    pub fn has_block_body(&self) -> bool {
        matches!(&self.kind, Kind::Function { body, .. } | Kind::Arrow { body, .. }
            if matches!(body.kind, Kind::Block(_)))
    }

    pub fn parameters(&self) -> &[Self] {
        match &self.kind {
            Kind::Function { parameters, .. }
            | Kind::Arrow { parameters, .. }
            | Kind::Signature { parameters, .. } => parameters,
            _ => &[],
        }
    }

    pub fn arguments(&self) -> &[Self] {
        match &self.kind {
            Kind::Call { arguments, .. } | Kind::New { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub fn type_arguments(&self) -> &[Self] {
        match self.types.as_deref() {
            Some(Self { kind: Kind::TypeArguments(list), .. }) => list,
            _ => &[],
        }
    }

    /// For a node that is a type.
    pub fn is_object_type(&self) -> bool {
        matches!(self.kind, Kind::Members(_) | Kind::Block(_))
    }

    /// Those of an array or an object.
    pub fn entries(&self) -> Option<&[Self]> {
        match &self.kind {
            Kind::Array(entries) | Kind::Object { properties: entries, .. } => Some(entries),
            _ => None,
        }
    }

    pub fn has_entries(&self) -> bool {
        self.entries().is_some_and(|entries| !entries.is_empty())
    }

    pub fn is_call(&self) -> bool {
        matches!(self.kind, Kind::Call { .. })
    }

    pub fn is_call_of(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Call { callee, .. } if callee.text == name)
    }

    pub fn is_member(&self) -> bool {
        matches!(self.kind, Kind::Member { .. })
    }

    /// What is in the brackets of `a[b]`.
    pub fn index(&self) -> Option<&Self> {
        let Kind::Member { property, .. } = &self.kind else { return None };
        if let Kind::Computed(index) = &property.kind { Some(index) } else { None }
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.kind, Kind::Binary(..))
    }

    pub fn is_conditional(&self) -> bool {
        matches!(self.kind, Kind::Conditional { .. })
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::String | Kind::Regex | Kind::Boolean | Kind::Word)
    }

    /// `1` or `-1`.
    pub fn is_number(&self) -> bool {
        match &self.kind {
            Kind::Prefix("-" | "+", operand) => matches!(operand.kind, Kind::Number),
            kind => matches!(kind, Kind::Number),
        }
    }

    pub fn is_rest(&self) -> bool {
        matches!(self.kind, Kind::Prefix("...", _))
    }

    pub fn pairing(&self) -> Option<Pairing> {
        if let Kind::Pair { pairing, .. } = self.kind { Some(pairing) } else { None }
    }

    pub fn is_assignment(&self) -> bool {
        matches!(self.pairing(), Some(Pairing::Assignment(_)))
    }

    /// The operand of `!a` or `typeof a`, and not of `await a`, `...a` or `++a`.
    pub fn unary_operand(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Prefix("await " | "yield " | "yield* " | "..." | "++" | "--" | "@", _) => None,
            Kind::Prefix(_, operand) => Some(operand),
            _ => None,
        }
    }

    /// The length of a regular expression without its slashes and flags.
    pub fn pattern_length(&self) -> usize {
        self.text.rfind('/').map_or(0, |end| end.saturating_sub(1))
    }
}

/// What a node is to its parent, or to its statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Statement,
    /// After `return` or `throw`.
    Returned,
    /// In the parentheses of `if`, `while` or `switch`.
    Condition,
    LoopHead,
    Target,
    Value,
    Object,
    Callee,
    Argument,
    Parameter,
    Body,
    Test,
    Consequent,
    Alternate,
    Interpolated,
    Other,
}

/// A node, and the way to it from its statement.
#[derive(Clone, Copy)]
pub struct At<'t, 'a> {
    pub node: &'t Node<'a>,
    pub role: Role,
    pub parent: Option<&'t At<'t, 'a>>,
}

impl<'t, 'a> At<'t, 'a> {
    pub fn root(node: &'t Node<'a>, role: Role) -> Self {
        Self { node, role, parent: None }
    }

    pub fn child<'c>(&'c self, node: &'c Node<'a>, role: Role) -> At<'c, 'a> {
        At { node, role, parent: Some(self) }
    }

    pub fn parent_is(&self, test: impl FnOnce(&Node<'a>) -> bool) -> bool {
        self.parent.is_some_and(|parent| test(parent.node))
    }

    /// Itself first.
    pub fn ancestors(&self) -> impl Iterator<Item = &At<'t, 'a>> {
        std::iter::successors(Some(self), |at| at.parent)
    }

    /// Whether it is one side of an assignment or a declarator.
    pub fn is_in_assignment(&self) -> bool {
        self.parent_is(|it| it.is_assignment() || it.pairing() == Some(Pairing::Declarator))
    }
}
