"""Finding the files of an input, and the names that their paths give."""
