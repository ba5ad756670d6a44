//! Check the local set-up, or the way to a server, and print the fix.
