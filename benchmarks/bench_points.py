"""`points`: how close its two ends are, and how quickly the formulas answer."""

import time
from collections.abc import Iterator

import boundcalc as bc

COLUMNS = ("Work", "boundcalc", "Result", "Target")
CASES = (
    ("matern32", 2, 1, 0.01), ("matern52", 2, 1, 1e-3), ("gaussian", 2, 0.1, 1e-3),
    ("gaussian", 2, 0.01, 1e-6), ("gaussian", 2, 0.05, 1e-10), ("gaussian", 2, 0.1, 1e-60),
    ("matern32", 3, 1, 0.03), ("matern52", 3, 1, 5e-3), ("gaussian", 3, 0.1, 0.01),
    ("matern32", 1000, 1, 1e-100), ("gaussian", 1000, 1, 1e-100),
)  # fmt: skip


def rows() -> Iterator[str]:
    for name, d, scale, error in CASES:
        start = time.process_time()
        found = bc.points(name, d, error=error, length_scale=scale)
        used = time.process_time() - start
        result = f"{found.at_least:,} to {found.at_most:,}" if d <= 3 else "by the formulas"
        target = {2: "a factor 3", 3: "a factor 6"}.get(d, "1 s")
        work = f"{name}, length scale {scale}, d = {d}, error {error:g}"
        yield f"| {work} | {used:.2g} s | {result} | {target} |"
