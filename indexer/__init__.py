"""Records in: readers, the registry and engine clients, and bulk loads."""
