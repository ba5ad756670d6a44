//! The new list of parameters, as the caller wrote it: `b, a, c: number = 0`.

use regraft_js::module::Nature;
use regraft_js::syntax::expr::string_literal;
use regraft_js::syntax::{Goal, Language, parse, range};
use swc_atoms::Atom;
use swc_ecma_ast::{Expr, Ident, Lit, Pat};
use swc_ecma_visit::{Visit, VisitWith};

use super::SignatureError;
use super::sites::{Parameter, parameter};

pub enum Slot {
    /// The old parameter at this position.
    Old(usize),
    New(NewParameter),
}

pub struct NewParameter {
    pub name: Atom,
    /// As it was given, or as a literal value tells it.
    pub kind: Option<String>,
    pub is_kind_given: bool,
    /// `None` for `name?: T`.
    pub value: Option<String>,
    /// What the value spells, if it is a string. That takes the quotes of each place.
    pub string: Option<String>,
    pub nature: Nature,
    /// Those that its value names.
    pub variables: Vec<Atom>,
    /// Only optional parameters follow it, so a call can leave it out.
    pub is_optional: bool,
}

pub struct Plan {
    pub slots: Vec<Slot>,
    /// How many there were, not counting a rest.
    pub old_count: usize,
    pub has_rest: bool,
}

impl Plan {
    /// `old` are the parameters of the implementation, in `text`.
    pub fn read(given: &str, old: &[Parameter], text: &str) -> Result<Self, SignatureError> {
        let names = old
            .iter()
            .enumerate()
            .map(|(at, it)| it.name.as_ref().map_or(format!("${}", at + 1), Atom::to_string));
        let names: Vec<_> = names.collect();
        let bad = |reason: String| SignatureError::BadList { reason, old: names.join(", ") };
        let given = given.trim();
        let given = given.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(given);
        let code = format!("({given}\n) => {{}}");
        let parsed = parse(&code, Language::TypeScript, Goal::CommonJs)
            .map_err(|error| bad(format!("the list does not parse: {}", error.message)))?;
        let arrow = parsed
            .program
            .as_script()
            .and_then(|it| it.body.first()?.as_expr())
            .or_else(|| parsed.program.as_module()?.body.first()?.as_stmt()?.as_expr());
        let patterns = &arrow
            .and_then(|it| it.expr.as_arrow())
            .ok_or_else(|| bad("it is no list of parameters".into()))?
            .params;

        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let mut slots = Vec::new();
        for pattern in patterns {
            let (new, written) =
                (parameter(pattern, range(pattern)), squeezed(range(pattern).of(&code)));
            let position = match &new.name {
                Some(name) => names.iter().position(|it| **it == **name),
                None => old.iter().position(|it| {
                    it.name.is_none() && squeezed(it.range.of(text)).starts_with(&written)
                }),
            };
            let default = |it: &Parameter, text| it.default.map(|it| squeezed(it.0.of(text)));
            slots.push(match (position, &new.name) {
                (Some(at), _)
                    if slots.iter().any(|it| matches!(it, Slot::Old(known) if *known == at)) =>
                {
                    return Err(bad(format!("{} is in it twice", names[at])));
                }
                (Some(at), _)
                    if new.default.is_some() && default(&new, &code) != default(&old[at], text) =>
                {
                    return Err(bad(format!(
                        "{} is an old parameter, and so takes no value",
                        names[at]
                    )));
                }
                (Some(at), Some(_))
                    if written.contains([':', '?'])
                        && !squeezed(old[at].range.of(text)).contains(&written) =>
                {
                    return Err(bad(format!(
                        "{} is an old parameter, and so keeps its type",
                        names[at]
                    )));
                }
                (Some(at), _) => Slot::Old(at),
                (None, Some(name)) if new.default.is_some() || new.is_optional => {
                    Slot::New(NewParameter::of(name, pattern, &code))
                }
                (None, _) => {
                    return Err(bad(format!("{written} is no old parameter, and has no value")));
                }
            });
        }
        let has_rest = old.last().is_some_and(|it| it.is_rest);
        let mut only_optional_follow = true;
        for (from_end, slot) in slots.iter_mut().rev().enumerate() {
            match slot {
                Slot::Old(at) if old[*at].is_rest && from_end > 0 => {
                    return Err(bad(format!(
                        "{} takes the rest, so it has to be last",
                        names[*at]
                    )));
                }
                Slot::Old(at) if old[*at].is_optional && !only_optional_follow => {
                    return Err(bad(format!(
                        "{} is optional, so no required one can follow it",
                        names[*at]
                    )));
                }
                Slot::Old(at) => {
                    only_optional_follow &=
                        old[*at].is_optional || old[*at].is_rest || old[*at].default.is_some()
                }
                Slot::New(new) if new.value.is_none() && !only_optional_follow => {
                    return Err(bad(format!(
                        "{} needs a value, since a required parameter follows it",
                        new.name
                    )));
                }
                Slot::New(new) => new.is_optional = only_optional_follow,
            }
        }
        Ok(Self { slots, old_count: old.len() - usize::from(has_rest), has_rest })
    }

    pub fn keeps(&self, position: usize) -> bool {
        self.position_of(position).is_some()
    }

    pub fn position_of(&self, old: usize) -> Option<usize> {
        self.slots.iter().position(|it| matches!(it, Slot::Old(at) if *at == old))
    }

    pub fn added(&self) -> impl Iterator<Item = &NewParameter> {
        self.slots.iter().filter_map(|it| if let Slot::New(new) = it { Some(new) } else { None })
    }
}

impl NewParameter {
    fn of(name: &Atom, pattern: &Pat, code: &str) -> Self {
        let (target, value) =
            pattern.as_assign().map_or((pattern, None), |it| (&*it.left, Some(&*it.right)));
        let given =
            target.as_ident().and_then(|it| Some(range(&it.type_ann.as_ref()?.type_ann).of(code)));
        let told = match value
            .map(|it| it.as_unary().filter(|it| it.arg.is_lit()).map_or(it, |it| &it.arg))
        {
            Some(Expr::Lit(Lit::Num(_))) => Some("number"),
            Some(Expr::Lit(Lit::Str(_)) | Expr::Tpl(_)) => Some("string"),
            Some(Expr::Lit(Lit::Bool(_))) => Some("boolean"),
            _ => None,
        };
        let mut variables = Variables(Vec::new());
        value.into_iter().for_each(|it| it.visit_with(&mut variables));
        Self {
            name: name.clone(),
            kind: given.or(told).map(str::to_owned),
            is_kind_given: given.is_some(),
            value: value.map(|it| range(it).of(code).to_owned()),
            string: value
                .filter(|it| it.is_lit())
                .and_then(string_literal)
                .map(|it| it.0.to_owned()),
            variables: variables.0,
            nature: value.map_or(Nature::Constant, Nature::of),
            is_optional: false,
        }
    }
}

struct Variables(Vec<Atom>);

impl Visit for Variables {
    fn visit_ident(&mut self, ident: &Ident) {
        self.0.push(ident.sym.clone());
    }
}
