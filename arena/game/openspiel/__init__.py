"""OpenSpiel's games, as `openspiel:NAME`. They need the `openspiel` extra."""
