"""The runs of any tracker as a long table, with their parameters as columns."""
