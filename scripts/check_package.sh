#!/usr/bin/env bash
# Installs a wheel, and the committed repository, into fresh venvs, and runs each from an empty folder.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

for source in wheel git; do
    "${PYTHON:-python3}" -m venv "$source"
    if [ "$source" = wheel ]; then
        wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist "$repository"
        wheel/bin/pip install --quiet dist/*.whl
    else
        git/bin/pip install --quiet "git+file://$repository"
    fi
    mkdir "empty-$source"
    (
        cd "empty-$source"
        PATH="$work/$source/bin:$PATH"
        actionrec demo --keep demo > /dev/null
        actionrec predict demo/new/handwaving | cut -f 2 | grep -x handwaving
        actionrec evaluate demo/features.npz --report report.html > /dev/null
    )
    echo "$source: ok"
done
