//! What code means to a module system: which calls load a module, and which expressions are paths.
