// SWITCH: project
pub use crate::recognize::constants::Constants;
pub use crate::recognize::paths::{Path, Start, argument_of, terms, url_argument};
