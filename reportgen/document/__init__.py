"""What the report says, as sentences, figures and tables."""
