"""A results table as the text that every format prints."""
