"""Finding the vocabulary's names in text, and settling the doubtful ones."""
