"""From a `Panel` to positioned paths and text."""
