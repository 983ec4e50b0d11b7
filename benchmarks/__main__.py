"""`python -m benchmarks [NAME]...` runs every benchmark, or those named, on one thread."""

import compileall
import importlib
import os
import sys
from pathlib import Path

from benchmarks.harness import COLUMNS

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

# As pip does at installation, and has done for the peers.
compileall.compile_dir(Path(__file__).parents[1] / "boundcalc", quiet=1)

names = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(names)}")
for name in sys.argv[1:] or names:
    module = importlib.import_module(f"benchmarks.bench_{name}")
    columns = getattr(module, "COLUMNS", COLUMNS)
    print(f"\n### {name}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in module.rows():
        print(row, flush=True)
