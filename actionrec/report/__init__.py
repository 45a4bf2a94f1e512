"""Pictures, annotated video, HTML and subtitles. No click."""
