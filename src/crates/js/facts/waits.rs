//! What has to change around a `require` in a test, for it to become `await import()`.
//!
//! ```js
//! const load = () => require('./db');        // const load = async () => await import('./db.js');
//! test('opens', () => { load().open(); });   // test('opens', async () => { (await load()).open(); });
//! ```

use regraft_base::edit::Range;

use super::SiteId;

/// A `require` inside functions that only the test runner calls, and that it would wait for.
#[derive(Clone, Debug)]
pub struct Wait {
    pub site: SiteId,
    pub changes: Vec<WaitChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitChange {
    /// The function that starts here becomes `async`.
    Async(u32),
    Await {
        call: Range,
        /// Something is done with its value directly, as in `load().open()`.
        is_operand: bool,
    },
    /// In `describe(() => { ... })` nothing can wait, so it loads before the top-level statement.
    Lift,
    /// The name in `jest.isolateModules(...)`, which has an asynchronous twin.
    Isolate(Range),
    /// The end of the `expect(...)` in `expect(() => load()).toThrow()`, which now has to reject.
    Rejects(u32),
    /// `expect(() => require('./db')).not.toThrow()`
    Resolves {
        callback: Range,
        /// From the end of `expect(...)` to the end of it all.
        matcher: Range,
    },
}
