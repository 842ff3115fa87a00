"""From logs to comparable runs."""
