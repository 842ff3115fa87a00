"""Report folders on disk."""
