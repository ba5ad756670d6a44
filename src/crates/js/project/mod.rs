//! Packages, formats, tsconfig chains, scripts and resolution.
