"""Who may enter a trial."""
