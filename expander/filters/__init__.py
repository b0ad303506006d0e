"""What can hide a trial, and the counts beside it."""
