"""Adding expansion to query DSL that somebody else wrote."""
