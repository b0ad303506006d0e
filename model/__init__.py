"""What is known and learned about trials and queries. Knows no engine and no web."""
