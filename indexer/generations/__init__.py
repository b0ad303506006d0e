"""What a load leaves in the engine, and reading it back."""
