"""Reproducible reports from the run logs of stochastic algorithms."""
