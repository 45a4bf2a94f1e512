"""Splits and metrics. No terminals."""
