"""One game between its seats, and the plugins that offer the games.

Every strategy's process imports this file, so it imports nothing.
"""
