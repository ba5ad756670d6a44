//! Makes ready TypeScript's language server, as a child that can only read.

use std::path::PathBuf;
use std::sync::Arc;

use regraft_host::sandbox::Policy;
use regraft_host::standby::{Role, Standby};
pub use regraft_js::types::find_program as find_language_server;
use regraft_js::types::{ARGUMENTS, Pipes, Types};

/// The default has none.
#[derive(Clone, Debug, Default)]
pub struct LanguageServer(pub(super) Arc<Types>);

impl LanguageServer {
    /// Must come before this process is confined to `own`, and on its main thread.
    pub fn prepare(program: Option<PathBuf>, own: Option<&Policy>) -> Self {
        let Some(program) = program else { return Self::default() };
        let policy = own.map(|it| it.language_server(&program));
        let role = Role { program, arguments: ARGUMENTS.map(String::from).into(), policy };
        let standby = Standby::spawn();
        Self(Arc::new(Types::new(move || {
            let (input, output) = standby?.start(&role)?;
            Ok::<Pipes, _>((Box::new(input), Box::new(output)))
        })))
    }
}
