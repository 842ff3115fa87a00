"""What a user asks for with `results.figure`, `results.table` and their blocks in `report.toml`."""
