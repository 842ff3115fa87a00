"""A page for each problem: its sentences, its figures and its tables."""
