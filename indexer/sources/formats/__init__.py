"""The registry's file formats. Each module splits a stream into records, and parses a record into a trial."""
