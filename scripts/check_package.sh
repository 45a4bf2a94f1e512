#!/usr/bin/env bash
# Installs a wheel, and the committed repository, into fresh venvs, and runs each with no weights.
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
        # No weights yet, and a model store that refuses, so the pose files must come through pip.
        export ACTIONREC_WEIGHTS="$work/weights-$source" ACTIONREC_STORE=http://127.0.0.1:9
        python -c 'import pathlib, actionrec.demo.clips as c; c.render_clips(pathlib.Path("clips"), range(1, 4))'
        actionrec extract clips --person 'figure\d+'
        actionrec train --model spode
        actionrec predict clips/handwaving/figure1.mp4 | cut -f 2 | grep -x handwaving
        actionrec predict -m bundled clips/handwaving/figure1.mp4
        actionrec evaluate --report report.html > /dev/null
    )
    echo "$source: ok"
done
