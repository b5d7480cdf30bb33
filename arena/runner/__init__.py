"""Preparing, playing and resuming a run. It tells a `Listener`, and prints nothing."""
