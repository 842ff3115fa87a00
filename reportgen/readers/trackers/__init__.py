"""The stores of experiment trackers. Each reader yields `TrackedRun`s, which are then read as one long table."""
