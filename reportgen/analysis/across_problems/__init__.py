"""Conclusions and averages over all problems."""
