//! A JSON, YAML or JavaScript configuration as a value with ranges.
