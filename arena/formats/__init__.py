"""Tournament formats: who plays whom, and when a run is complete."""
