"""Ways of seeing a person, all of one interface. No classifiers, no files."""
