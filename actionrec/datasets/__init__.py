"""Folders, manifests and KTH's conventions become labelled clips."""
