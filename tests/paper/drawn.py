"""Ways to read a matplotlib figure, as its reader sees it."""

import numpy as np
from matplotlib.legend import Legend
from matplotlib.text import Text


def legends(figure):
    return figure.findobj(Legend)


def keys(figure):
    """The entries of the only legend, in the order in which they are read."""
    (legend,) = legends(figure)
    figure.draw_without_rendering()
    places = {text: text.get_window_extent() for text in legend.get_texts()}
    return [text.get_text() for text in sorted(places, key=lambda text: (-round(places[text].y0 / 8), places[text].x0))]


def printed_texts(figure, monkeypatch):
    """Each text that is drawn, with its box in points."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = Text.get_window_extent(text, renderer).extents * 72 / figure.dpi

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return drawn


def faults(figure, monkeypatch):
    """The texts that are under 7 pt, cut by the edge, or on top of another."""
    drawn = printed_texts(figure, monkeypatch)
    texts, (x0, y0, x1, y1) = list(drawn), np.array(list(drawn.values())).T
    width, height = figure.get_size_inches() * 72
    found = [f"small: {text.get_text()}" for text in texts if text.get_fontsize() < 7]
    is_cut = (x0 < -0.1) | (y0 < -0.1) | (x1 > width + 0.1) | (y1 > height + 0.1)
    found += [f"cut: {texts[i].get_text()}" for i in np.flatnonzero(is_cut)]
    y0, y1 = y0 + 0.7, y1 - 0.7  # A box is higher than its letters.
    overlaps = np.triu((x0[:, None] < x1) & (x0 < x1[:, None]) & (y0[:, None] < y1) & (y0 < y1[:, None]), 1)
    return found + [f"{texts[i].get_text()} on {texts[j].get_text()}" for i, j in np.argwhere(overlaps)]
