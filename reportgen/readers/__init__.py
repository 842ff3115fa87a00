"""From files to `Records`."""
