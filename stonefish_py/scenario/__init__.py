"""From a user's .scn file to a flat, current and checked scenario that either engine can run."""
