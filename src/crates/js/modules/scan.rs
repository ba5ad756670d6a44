// SWITCH: project
pub use crate::recognize::scan::scan_requires;
