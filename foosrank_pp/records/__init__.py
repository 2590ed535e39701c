"""Validated, immutable inputs and the plain values that every other part shares."""
