"""The figures and tables that a user asks for, made from a finished report."""
