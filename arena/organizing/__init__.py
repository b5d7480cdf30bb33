"""What an organizer does after or around a run: publishing it, and keeping a ladder."""
