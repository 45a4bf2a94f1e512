#!/usr/bin/env bash
# Sorts a folder of footage by action, as symbolic links: OUTPUT/<action>/<clip>. No file is moved.
# Usage: sort_by_action.sh FOOTAGE OUTPUT [MODEL]
# Exits 1 if any clip couldn't be read; the others are still sorted.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 FOOTAGE OUTPUT [MODEL]" >&2; exit 2; }

# JSON carries any file name intact, which text split on tabs and lines doesn't.
actionrec predict --format json ${3:+-m "$3"} -- "$1" | python3 -c '
import json, os, sys

footage, output = sys.argv[1:]
for line in sys.stdin:
    record = json.loads(line)
    if "error" in record:
        continue
    action = (record["label"] or "nobody").replace(os.sep, "_").lstrip(".")
    link = os.path.join(output, action, os.path.relpath(record["path"], footage))
    os.makedirs(os.path.dirname(link), exist_ok=True)
    if not os.path.lexists(link):
        os.symlink(os.path.abspath(record["path"]), link)
' "$1" "$2"
