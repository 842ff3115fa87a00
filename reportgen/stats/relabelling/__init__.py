"""The tests that decide by relabelling whole runs, and the sizes that invert them."""
