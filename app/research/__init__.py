"""Training, evaluation and the published methods. A search needs none of it."""
