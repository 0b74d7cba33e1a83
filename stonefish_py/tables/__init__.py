"""Text tables as people save them, and the units in their headers."""
