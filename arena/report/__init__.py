"""Showing a run: terminal tables, CSV files and the page."""
