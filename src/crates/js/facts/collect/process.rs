//! Calls that change how the whole process runs, or depend on how it was started.
//!
//! ```js
//! mock.timers.enable();
//! process.on('message', reply);
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::{Expr, ExprOrSpread};

use super::Collector;
use crate::facts::effects::{Effects, Resources};
use crate::syntax::expr::{string_literal, unwrapped};

impl Collector<'_> {
    pub(super) fn note_fake_timers(&mut self, call: Range) {
        self.facts.traits.fakes_timers = true;
        let builtins = Resources::named("timers").and(Resources::named("timers/promises"));
        let globals = Resources::STANDARD.and(Resources::CLOCK);
        self.effect(call.end, Effects::writing(builtins.and(globals)));
    }

    /// Notes the arguments of `process.on`.
    pub(super) fn note_listener(&mut self, arguments: &[ExprOrSpread]) {
        let [event, listener] = arguments else { return };
        let parameters = match unwrapped(&listener.expr) {
            Expr::Arrow(arrow) => arrow.params.len(),
            Expr::Fn(function) => function.function.params.len(),
            _ => 0,
        };
        let traits = &mut self.facts.traits;
        match string_literal(&event.expr) {
            Some(("message", _)) => traits.hears_messages = true,
            Some(("uncaughtException", _)) => traits.reads_error_origin |= parameters > 1,
            _ => {}
        }
    }
}
