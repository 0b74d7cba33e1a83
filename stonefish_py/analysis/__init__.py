"""Analyses of sensor logs, real or simulated."""
