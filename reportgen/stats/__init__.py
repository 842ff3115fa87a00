"""Statistical procedures on plain arrays: runs on the first axis, effort on the last."""
