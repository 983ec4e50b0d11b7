"""Matrices of long binary numbers, whose exact products run in BLAS.

An entry is held in signed digits of 21 bits. A sum of 4,096 products of two digits stays below
2^53, so float64 multiplies two matrices of digits with no rounding, in any order of summation.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np
from flint import arb

from boundcalc.empirical.arrays import Array
from boundcalc.empirical.spectral.series.mixed_arrays import Numbers

_BITS = 21


@dataclass(frozen=True)
class FixedPoint:
    """The sum of digits[k]·2^(21k)."""

    digits: dict[int, Numbers]

    @classmethod
    def carried(cls, sums: dict[int, Numbers]) -> "FixedPoint":
        """From whole numbers of up to 62 bits at each place."""
        digits, place = {}, min(sums)
        carry = np.zeros_like(sums[place])
        while place <= max(sums) or carry.any():
            total = sums.get(place, 0) + carry
            carry = (total + (1 << _BITS - 1)) >> _BITS
            if (digit := (total - (carry << _BITS)).astype(np.int32)).any():
                digits[place] = digit
            place += 1
        return cls(digits or {0: digit})

    @classmethod
    def near(cls, A: Array, bits: int = 52) -> "FixedPoint":
        """The floats, to this many bits of the largest or more."""
        top, sums = math.frexp(abs(A).max())[1], {}
        for place in range(top // _BITS, place_below(top - bits) - 1, -1):
            sums[place] = np.rint(np.ldexp(A, -_BITS * place)).astype(np.int64)
            A = A - np.ldexp(sums[place], _BITS * place)
        return cls.carried(sums)

    @classmethod
    def symmetric(cls, n: int, upper: list[int], place: int) -> "FixedPoint":
        """From the upper triangle by rows, as whole multiples of 2^(21·place)."""
        count = max(map(int.bit_length, upper)) // 16 + 1
        packed = b"".join([entry.to_bytes(2 * count, "little", signed=True) for entry in upper])
        words = np.frombuffer(packed, "<u2").reshape(-1, count)
        sums: dict[int, Numbers] = {}
        for k, word in enumerate([*words.T[:-1], words[:, -1].astype(np.int16)]):
            higher, shift = divmod(16 * k, _BITS)
            sums[place + higher] = sums.get(place + higher, 0) + (word.astype(np.int64) << shift)
        position = np.zeros((n, n), np.intp)
        position[np.triu_indices(n)] = np.arange(len(upper))
        position = np.maximum(position, position.T)
        return cls({k: digit[position] for k, digit in cls.carried(sums).digits.items()})

    def rounded(self, error: arb) -> "FixedPoint":
        """Without the digits that change no entry by more than `error`."""
        kept = {k: digit for k, digit in self.digits.items() if not unit(k + 1) <= error}
        return FixedPoint(kept) if kept else self

    def floats(self) -> Array:
        return np.sum([np.ldexp(digit, _BITS * k) for k, digit in self.digits.items()], axis=0)

    def __sub__(self, other: "FixedPoint") -> "FixedPoint":
        differences = dict(self.digits)
        for place, digit in other.digits.items():
            differences[place] = differences.get(place, 0) - digit
        return self.carried(differences)

    def times(self, other: "FixedPoint", error: arb | int = 0) -> "FixedPoint":
        """The product, less terms whose Frobenius norms total at most `error`."""
        sums: dict[int, Numbers] = {}
        count, top = len(self.digits) * len(other.digits), max(self.digits) + max(other.digits)
        for (j, a, size), (k, b, other_size) in product(self._parts(), other._parts()):
            if j + k == top or not count * size * other_size < error:
                sums[j + k] = sums.get(j + k, 0) + (a @ b).astype(np.int64)
        return self.carried(sums)

    def gram(self) -> "FixedPoint":
        """A matrix whose symmetric part is this one times its transpose."""
        sums: dict[int, Numbers] = {}
        for (j, a, _), (k, b, _) in combinations_with_replacement(self._parts(), 2):
            sums[j + k] = sums.get(j + k, 0) + (a @ b.T).astype(np.int64) * (1 + (j != k))
        return self.carried(sums)

    def dot(self, other: "FixedPoint") -> arb:
        """The sum of the products of corresponding entries. Call it inside `working_precision`."""
        return sum(
            sum(np.einsum("ij,ij->i", a, b).astype(np.int64).tolist()) * unit(j + k)
            for (j, a, _), (k, b, _) in product(self._parts(), other._parts())
        )

    def norm(self) -> arb:
        """An upper bound on the Frobenius norm."""
        return sum((size for _, _, size in self._parts()), arb(0)).upper()

    def _parts(self) -> Iterator[tuple[int, Array, arb]]:
        """Each place, its digits as floats, and an upper bound on the norm of what they add."""
        for place, digit in self.digits.items():
            floats = digit.astype(float)
            yield place, floats, unit(place) * (1.001 * float(np.linalg.norm(floats)))


def unit(place: int) -> arb:
    return arb((1, _BITS * place))


def place_below(exponent: int) -> int:
    """The highest place whose unit is at most 2^exponent."""
    return exponent // _BITS
