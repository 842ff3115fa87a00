"""The results table of a paper: its numbers, marks and summary rows."""
