"""Counted repetitions beside the true counts of data/repetitions."""

from real_sets import folder, print_table

import actionrec

HELD_OUT = slice(2, None, 3)  # the clips that played no part in designing the counter


def repetitions() -> None:
    rows, close = [], []
    for path in sorted(folder("repetitions").glob("*.mp4")):
        name, _, true = path.stem.rpartition("_x")
        counted = actionrec.predict(path, count=True)[0].repetitions
        rows.append([name, true, counted or "none"])
        close.append(abs((counted or 0) - int(true)) <= 1)
    print_table("Repetitions", ["Clip", "True", "Counted"], rows)
    held_out = close[HELD_OUT]
    print(f"\nWithin one: {sum(close)} of {len(close)}; held out, {sum(held_out)} of {len(held_out)}")
