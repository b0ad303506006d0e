"""Where trials come from: files, archives and the registry."""
