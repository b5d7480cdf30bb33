"""The untrusted process, and all that runs in it.

Every strategy's process imports this file, so it imports nothing.
"""
