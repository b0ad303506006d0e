"""What a search gives back, and why."""
