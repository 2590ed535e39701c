"""Validated, immutable logs, and `reading`, which makes them from files."""
