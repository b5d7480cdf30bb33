"""`arena check`: trial games that find a strategy's faults. The findings are returned as data."""
