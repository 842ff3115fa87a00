"""Optuna's SQLite and journal storages."""
