"""A results table in each format."""
