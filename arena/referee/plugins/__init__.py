"""The organizer's plugins: hooks, and finding games."""
