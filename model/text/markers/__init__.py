"""What is said of a gene or marker: its change, its result and its score."""
