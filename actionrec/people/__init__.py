"""Frames become tracks: who is where, with their joints. No labels, no files."""
