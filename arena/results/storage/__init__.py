"""A run's folder: the SQLite store, the manifest and the logs. All SQL is here."""
