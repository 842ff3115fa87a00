"""How a document becomes files."""
