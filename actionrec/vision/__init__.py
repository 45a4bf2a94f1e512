"""Frames become a person's box, silhouette, counts and motion. No files, no labels."""
