"""What else is worked out for each problem: effects, leads, targets and planning."""
