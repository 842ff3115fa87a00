"""Each figure, as a function from results to a `Panel`."""
