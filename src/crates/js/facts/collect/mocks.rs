//! Describes the mocks that the migration can rewrite.
//!
//! ```js
//! runner.mock('./db', () => ({ get }));   // the method, and a factory with the key `get`
//! ```

use swc_ecma_ast::{Expr, ExprOrSpread, KeyValueProp, MethodProp, Prop, PropOrSpread};

use super::access::{member_key, property_key};
use crate::facts::{MockCall, MockFactory};
use crate::recognize::factories::Returned;
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

pub fn mock_call(callee: &Expr, arguments: &[ExprOrSpread]) -> Option<MockCall> {
    let member = unwrapped(callee).as_member()?;
    Some(MockCall {
        method: member_key(member)?,
        method_range: range(&member.prop),
        statement: None,
        factory: arguments.get(1).map(|factory| mock_factory(&factory.expr)),
    })
}

fn mock_factory(factory: &Expr) -> MockFactory {
    let returned = Returned::by(factory).filter(|returned| returned.is_the_only_one);
    let key = |property: &Prop| match property {
        Prop::Shorthand(ident) => Some(ident.sym.clone()),
        Prop::KeyValue(KeyValueProp { key, .. }) | Prop::Method(MethodProp { key, .. }) => {
            property_key(key)
        }
        _ => None,
    };
    let object = returned.as_ref().and_then(Returned::object);
    MockFactory {
        range: range(factory),
        keys: object.and_then(|object| {
            object.props.iter().filter_map(PropOrSpread::as_prop).map(|it| key(it)).collect()
        }),
        spreads: object.map_or(0, |it| it.props.iter().filter(|it| it.is_spread()).count()),
    }
}
