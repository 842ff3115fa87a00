"""What a report of several metrics adds to the analysis of each."""
