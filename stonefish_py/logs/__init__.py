"""Reading tables and logs as people and devices really save them."""
