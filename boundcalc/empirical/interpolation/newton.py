"""The Newton basis, which is a pivoted Cholesky factor, at more than float64's precision."""

from flint import arb, arb_mat, ctx

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.kernels.base import Kernel, ball_points


class NewtonBasis:
    """Up to `size` orthonormal functions, tabulated at `points`. Use it inside `working_precision`.

    Only midpoints are kept: the factorisation is stable, though balls would grow at every step.
    """

    def __init__(self, kernel: Kernel, points: Array, size: int) -> None:
        self._entry, self._points = kernel.ball_function(points.shape[1]), ball_points(points)
        self.squared_power = [self._entry(x, x).mid() for x in self._points]
        self._rows = [arb_mat(1, size) for _ in self._points]
        self._open = set(range(len(points)))  # Later functions vanish at the earlier centres.
        self.rank = 0
        self._noise = max(self.squared_power) / 2 ** (ctx.prec - 64)

    def best(self, among: int | None = None) -> int:
        """The point where the power function is largest, of all or of the first few."""
        return max(range(among or len(self._points)), key=self.squared_power.__getitem__)

    def add(self, index: int) -> bool:
        """Add the function centred at that point, unless its power is lost in the rounding."""
        if not (pivot := self.squared_power[index]) > self._noise:
            return False
        centre, own, factor = self._points[index], self._rows[index].transpose(), pivot.rsqrt()
        for i in self._open:
            row = self._rows[i]
            value = ((self._entry(self._points[i], centre) - (row * own)[0, 0]) * factor).mid()
            row[0, self.rank] = value
            self.squared_power[i] = (self.squared_power[i] - value * value).mid()
        self._open.remove(index)
        self.squared_power[index] = arb(0)
        self.rank += 1
        return True

    def table(self) -> list[list[arb]]:
        """The values of all `size` functions, in a row for each point."""
        return [row.entries() for row in self._rows]


def newton_work(kernel: Kernel, points: Array, size: int, bits: int) -> float:
    """The cost of a basis, in the units of `precise.MAX_WORK`."""
    each = 4e-6 * kernel.ball_cost(points.shape[1]) + 1e-8 * size
    return each * size * len(points) * (bits / 256) ** 1.2
