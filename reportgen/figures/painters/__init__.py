"""From positioned paths and text to SVG or PDF."""
