"""Every command, at a usual size and at ten times it: cold, warm, and its peak memory.

Cold is a new process with numba's cache filled. Warm is the same command line run again in one
process, which is the Python function plus the printing of its result.
"""

import contextlib
import io
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import process_usage, seconds
from boundcalc.cli.main import main

COLUMNS = ("Command", "N", "Cold", "Warm", "Peak memory", "Cold at 10 N", "Peak memory at 10 N")

# A command line, and the usual size to put for {N}.
JOBS = [
    ("--help", None),
    ("list", None),
    ("show l2_rate_sort", None),
    ("eval --nu 3 --d 7 --n 1e40 --unit", None),
    ("eval l2_rate_sort --nu 3 --d 7 --n 1e60 --unit --digits {N}", 10_000),
    ("eval effective_dimension --beta 1.3 --zeta 0.5 --lam 1e-7 --digits {N}", 15),
    ("eval C_tilde --kernel matern52 --nu 3 --d {N}", 4),
    ("sweep l2_rate --nu 1..5 --d 1..{N} --n 1e60 --unit --format csv", 4000),
    ("simplify 'eigenvalue_rate_sort / eigenvalue_rate'", None),
    ("prove 'h_max_sort <= h_max'", None),
    ("prove 'log(n)^2/n <~ 1/sqrt(n)' --in n", None),
    ("asymptotic '(gamma(x + 1/gamma(x)) - gamma(x))/log(x)' --in x", None),
    ("asymptotic C_tilde --in d --nu 3", None),
    ("solve 'l2_rate_sort <= 1e-5' --for n --nu 3 --d {N} --unit", 7),
    ("optimize l2_rate --over nu --d 3 --n 1e{N} --unit", 15),
    ("optimize 'lam + 1/(n*lam)' --over lam", None),
    (
        "optimize 'lam^c + lam^(-1/b)/n + 1/(n^2*lam)' --over lam --rate-in n "
        "--assume 'b > 1' --assume '1 <= c <= 2'",
        None,
    ),
    ("optimize 'lam + eps^2 + 1/(lam*eps) + lam*eps + {N}/lam' --over lam --over eps", 10),
    ("compare 'n^(-2*s/(2*s+d))' 'n^(-p/(p+1))' --rate-in n", None),
    ("compare l2_rate_sort l2_rate --nu 3 --d 1..{N} --n 1e50 --unit", 30),
    ("inconsistency --kernel matern52 --d 3 --gamma 0.2", None),
    ("diff mine.toml --nu 3 --d 7", None),
    ("latex error_tail_sort --form theorem", None),
    ("export numbers.toml -o numbers.tex", None),
    ("design sobol --n {N} --d 4 -o design.csv", 16_384),
    ("design power-greedy --until 1e-3 --d 2 --kernel matern52 -o design.csv", None),
    ("fill-distance points{N}.csv", 10_000),
    ("interpolate data{N}.csv --kernel matern32 --at points1000.csv --format csv", 300),
    ("certify points{N}.csv --kernel matern32", 100),
    ("check pointwise_error --kernel matern32 --nu 2 --d 1 --design grid --n {N}", 100),
    ("check variance_lower_bound --n {N}", 1_000_000),
    (
        "check inconsistency_exponent --kernel periodic-sobolev --beta 2 --gamma 1/4 --trials {N}",
        10,
    ),
    ("variance --kernel periodic-sobolev --beta 2.3 --gamma 0.2 --n {N}", 60),
    ("spectrum --kernel ntk --d 3 --lam 1e-5", None),
    ("reproduce table1 --trials {N}", 3),
    ("variance --kernel periodic-sobolev --beta 4 --gamma 0.2 --n 1000", None),
    ("design power-greedy --kernel gaussian --n 200 --d 1 -o design.csv", None),
    ("reproduce figure2 --plot figure2.pdf", None),
    ("reproduce kernels", None),
    ("audit", None),
    ("proofread paper{N}.tex", 40),
]

# Half a page of a paper: a definition, two hypotheses, three steps of algebra and one of a lemma.
PROOF = r"""\begin{proof} Let $0 < \delta < 1$ and $s := a + Kb$. Then
\begin{align} \mathbb{E}[f(x)] &\le \delta \|f\|^2 s^2 \\ &\le \|f\|^2 (a + Kb)^2 \\
&\le 2 \|f\|^2 (a^2 + K^2 b^2) \\ &= 2 \|f\|^2 a^2 + 2 (K \|f\| b)^2. \end{align} \end{proof}
"""


def write_inputs() -> None:
    random = np.random.default_rng(1)
    for n in (100, 1000, 10_000, 100_000):
        np.savetxt(f"points{n}.csv", random.random((n, 3)), delimiter=",")
    for n in (300, 3000):
        X = random.random((n, 3))
        np.savetxt(f"data{n}.csv", np.column_stack([X, np.sin(X.sum(axis=1))]), delimiter=",")
    for pages in (40, 400):
        proofs = (PROOF.replace("K", str(k)) for k in range(2, 2 + 2 * pages))
        Path(f"paper{pages}.tex").write_text("".join(proofs))
    Path("mine.toml").write_text('[P]\nexpr = "4*rho_max*2^nu*nu^2*d^(2*nu + 2)"')
    example = Path(__file__).parents[1] / "docs" / "example" / "numbers.toml"
    Path("numbers.toml").write_bytes(example.read_bytes())


def cold(line: str) -> tuple[str, str]:
    time, peak = process_usage(sys.executable, "-m", "boundcalc", *shlex.split(line))
    return f"{time:.2f} s", f"{peak / 2**20:.0f} MB"


def warm(line: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main(shlex.split(line)) in (0, 1, 3), line
        return f"{seconds(lambda: main(shlex.split(line)), repeats=1):.3f} s"


def rows() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        for template, size in JOBS:
            usual = template.format(N=size)
            again = warm(usual)
            time, peak = cold(usual)
            larger = cold(template.format(N=10 * size)) if size else ("", "")
            cells = (f"`{template.format(N='N')}`", f"{size:,}" if size else "", time, again, peak)
            yield f"| {' | '.join((*cells, *larger))} |"
        os.environ["NUMBA_CACHE_DIR"] = folder
        time, peak = cold("fill-distance points100.csv")
        del os.environ["NUMBA_CACHE_DIR"]
        yield f"| `fill-distance`, compiling for the first time | 100 | {time} | | {peak} | | |"
