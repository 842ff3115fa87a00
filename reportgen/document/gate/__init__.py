"""What a report says of the changes since its baseline."""
