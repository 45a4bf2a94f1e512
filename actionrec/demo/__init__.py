"""Rendered clips of an articulated figure, for the demo and the tests. Never for accuracy."""
