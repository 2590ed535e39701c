"""Compiling a declared model, its coordinates, and the samplers."""
