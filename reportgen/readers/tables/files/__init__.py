"""Each type of file as a `Table` of cells."""
