"""The built-in strategies. They use only what any author may use."""
