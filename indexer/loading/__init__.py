"""The jobs that write a generation."""
