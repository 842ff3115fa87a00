"""Numbers and lists, formatted once for all outputs and messages."""
