"""The seat of a chess engine that speaks UCI, as described in docs/reference/chess.md.

The worker translates. Behind a strategy that did so, an engine would have neither the sandbox nor
Arena's clocks.
"""
