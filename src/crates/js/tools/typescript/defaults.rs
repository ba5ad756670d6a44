//! The options that depend on one another where a tsconfig leaves them out.
//!
//! ```jsonc
//! { "module": "commonjs" }   // the target is ES5
//! { "module": "nodenext" }   // the target is ESNext
//! ```

use crate::project::Version;

/// The first TypeScript whose defaults are a bundler's, and which allows them with CommonJS.
pub const FOLLOWS_BUNDLERS: Version = (6, 0);

/// The value that tsc goes by, in lower case, given those that are `written`.
pub fn effective(
    name: &str,
    version: Version,
    written: &dyn Fn(&str) -> Option<String>,
) -> Option<String> {
    if let Some(value) = written(name) {
        return Some(if value == "node10" { "node".to_owned() } else { value });
    }
    let is_recent = version >= FOLLOWS_BUNDLERS;
    let module = written("module").unwrap_or_else(|| match written("target").as_deref() {
        _ if is_recent => "esnext".to_owned(),
        None | Some("es3" | "es5") => "commonjs".to_owned(),
        Some(_) => "es2015".to_owned(),
    });
    let is_for_node = module.starts_with("node");
    let value = match (name, &*module) {
        ("module", module) => module,
        ("moduleResolution", "nodenext") => "nodenext",
        ("moduleResolution", _) if is_for_node => "node16",
        ("moduleResolution", module) if is_recent || module == "preserve" => "bundler",
        ("moduleResolution", "commonjs") => "node",
        ("moduleResolution", _) => "classic",
        ("target", _) if is_recent => return None,
        ("target", "nodenext") => "esnext",
        ("target", _) if is_for_node => "es2022",
        ("target", _) => "es5",
        ("esModuleInterop", module) if is_recent || is_for_node || module == "preserve" => "true",
        ("esModuleInterop", _) => "false",
        ("moduleDetection", _) if is_for_node => "force",
        ("moduleDetection", _) => "auto",
        _ => return None,
    };
    Some(value.to_owned())
}
