"""Results as panels, and panels as SVG or PDF."""
