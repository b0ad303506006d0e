"""The subcommands of `trialsift`, each a thin layer over the library."""
