"""The making of the bundled model: its real and made clips, its fitting, and its measurement."""
