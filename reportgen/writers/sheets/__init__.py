"""The regular pages and tables of a long PDF, which we lay out ourselves: WeasyPrint only leaves room for them.

Their measures are those of the style sheets, by which WeasyPrint sets the same content where we cannot: with a user's
templates, or with text that `can_be_painted` refuses. All lengths are in points.
"""
