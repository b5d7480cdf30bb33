"""`arena check`: test games that find a strategy's faults. The findings are returned as data."""
