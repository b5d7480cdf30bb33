"""`arena tune`: searching for a strategy's best `params`."""
