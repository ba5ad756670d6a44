// SWITCH: lead
pub use crate::recognize::scan::scan_requires;
