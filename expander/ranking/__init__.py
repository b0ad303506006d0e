"""Which trials match, and how each scores."""
