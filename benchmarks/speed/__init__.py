"""Speed and memory, each beside its peer. docs/speed.md gives the method."""
