//! Where Babel compiles for Jest, mocks stay as they are: it takes what a factory returns both for
//! the default export and for the names. Only Jest's own `require`s now get a namespace.
//!
//! ```js
//! jest.requireActual('./db');   // jest.requireActual('./db.js').default
//! ```

use super::calls::{calls, mocks_of};
use crate::esm::emit::Emitter;

pub fn unwrap_defaults(file: &mut Emitter<'_>) {
    for call in calls(file.module).filter(|call| call.site.kind.loads()) {
        let has_default = |id| file.plan.converts(id) && file.plan.shape(id).has_default;
        let is_from_factory = call.method() == "requireMock"
            && mocks_of(file.module, call.target).any(|it| it.mock.factory.is_some());
        if call.target.module().is_some_and(has_default) && !is_from_factory {
            file.buffer.insert(call.site.range.end, ".default");
        }
    }
}
