"""Key frames of an input, the feature table and its file; running clips in parallel."""
