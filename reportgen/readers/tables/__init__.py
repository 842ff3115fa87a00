"""Tables of any layout and file type."""
