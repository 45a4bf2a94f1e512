"""Runs each argument as a command, then prints the hosts reached for and the modules loaded."""

import json
import sys

from actionrec.cli.main import cli

reached = []
EVENTS = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")

if __name__ == "__main__":
    sys.addaudithook(lambda event, details: event in EVENTS and reached.append(repr(details)))
    for command in sys.argv[1:]:
        cli(command.split(), standalone_mode=False)
    print(json.dumps([reached, [name for name, module in sys.modules.items() if module]]))
