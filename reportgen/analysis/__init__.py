"""From `Records` to an `Analysis`. Every verdict is decided here."""
