"""A reader for each log format that is not a table."""
