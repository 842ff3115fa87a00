"""The size of each lead: how many times less effort, and how much better a final value."""
