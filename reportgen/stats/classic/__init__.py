"""The textbook tests, and their exact distributions."""
