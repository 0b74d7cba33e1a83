"""System identification of twin-screw boats: from a hull and field logs to a scenario. See docs/sysid.md."""
