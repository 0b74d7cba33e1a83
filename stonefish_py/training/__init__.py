"""Training policies for the boat tasks, and judging them. Only `ppo`, `train` and `export` need torch."""
