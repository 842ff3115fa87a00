"""From an `Analysis` to the files of a report."""
