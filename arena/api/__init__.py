"""The public functions, which connect the runner to the reports."""
