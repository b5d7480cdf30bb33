"""From what the user wrote to runnable code: files, entry points and wheels."""
