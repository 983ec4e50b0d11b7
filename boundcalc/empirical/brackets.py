"""Two floats around a true value, as decimals that are a bracket too."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Protocol


class Bracket(Protocol):
    @property
    def lower(self) -> float: ...

    @property
    def upper(self) -> float: ...


def outward(bracket: Bracket, digits: int = 12) -> dict[str, str]:
    return {
        "lower": str(Context(digits, ROUND_FLOOR).create_decimal(bracket.lower)).lower(),
        "upper": str(Context(digits, ROUND_CEILING).create_decimal(bracket.upper)).lower(),
    }
