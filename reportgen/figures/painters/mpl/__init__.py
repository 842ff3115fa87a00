"""Panels as matplotlib Axes, with their data in data coordinates. Importing any module here imports matplotlib."""
