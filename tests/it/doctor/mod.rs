//! `regraft doctor`.
