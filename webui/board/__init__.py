"""A board's packet as files."""
