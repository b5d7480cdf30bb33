"""Speed and memory, as ratios measured side by side. Run `python -m benchmarks`."""
