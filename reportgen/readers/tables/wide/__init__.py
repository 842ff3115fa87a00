"""A table with a column for each run, algorithm or problem, turned into a long one."""
