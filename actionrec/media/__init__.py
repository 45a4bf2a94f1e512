"""A path becomes upright gray frames with times; writing video. No people, no labels."""
