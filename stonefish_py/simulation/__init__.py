"""Running scenarios: one world on either engine, many worlds in a batch, and recorded runs."""
