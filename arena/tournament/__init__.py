"""Running tournaments: settings, the schedule, and the workers that play it."""
