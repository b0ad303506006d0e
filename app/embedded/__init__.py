"""The engine that trialsift installs and runs by itself when no address is set."""
