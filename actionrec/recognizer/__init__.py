"""Settings, descriptors, classifier and calibration; verdicts and timelines; the model file."""
