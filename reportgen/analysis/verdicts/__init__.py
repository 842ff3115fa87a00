"""The one procedure that decides who wins on a problem."""
