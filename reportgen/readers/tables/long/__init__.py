"""A table with a row for each record, as a log."""
