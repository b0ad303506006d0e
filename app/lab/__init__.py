"""What the commands that compare arms share."""
