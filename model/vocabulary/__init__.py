"""The table of concepts and their names, and look-ups in it. `build/` compiles it."""
