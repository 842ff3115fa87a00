"""Jinja templates, stylesheets and the page script."""
