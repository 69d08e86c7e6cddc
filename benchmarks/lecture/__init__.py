"""Rerun the published experiments behind the lecture's methods. docs/methods.md discusses the results."""
