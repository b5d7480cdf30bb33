"""The tools for a strategy's author, with a folder or a file for each command."""
