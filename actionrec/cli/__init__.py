"""One short file a command: parse, call, print. Commands import their work when run, so `--help` is quick."""
