"""The processes that play games, on this machine or on Dask, and their tasks."""
