// SWITCH: project
pub use crate::recognize::loaders::Action as Loader;
pub use crate::recognize::scan::{Scanned, may_compute_a_load, scan_specifiers};
