// Filled in at start-up.
