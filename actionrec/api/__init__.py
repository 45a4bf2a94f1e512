"""The steps of the command line, as functions. Expected failures raise ActionrecError."""
