"""The code that runs inside a Python strategy's process."""
