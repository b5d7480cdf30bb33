"""`arena new`: a strategy package or a program that works from the start."""
