"""Measurements of quality and speed; see docs/benchmarks.md."""
