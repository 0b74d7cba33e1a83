"""Reporting on mesh files, and converting them."""
