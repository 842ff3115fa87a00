"""What the names of columns, and the words in their cells, mean."""
