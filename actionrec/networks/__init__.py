"""Frozen pretrained networks, each as a function from picture to array. No video, no labels."""
