"""How functions behave where Taylor's theorem does not reach. Each pair is a + O(b), in x and y."""

from boundcalc.language.tree import Node, call
from boundcalc.numeric.normal_form.trees import instance

# Towards the positive axis, from a pole or from between two.
SHIFTS = {"gamma": "gamma(x + 1)/x", "digamma": "digamma(x + 1) - 1/x"}
AT_INFINITY = {
    "zeta": ("1 + 2^(-x) + 3^(-x)", "4^(-x)"),
    # DLMF 4.13.10
    "lambertw": ("log(x) - log(log(x)) + log(log(x))/log(x)", "(log(log(x))/log(x))^2"),
}
AT_SINGULAR_POINTS: dict[tuple[str, int | None], tuple[str, str]] = {
    ("zeta", 1): ("1/(x - 1) - digamma(1)", "x - 1"),  # DLMF 25.2.4
    ("asin", 1): ("pi/2 - 2*asin(sqrt((1 - x)/2))", ""),
    ("asin", -1): ("2*asin(sqrt((1 + x)/2)) - pi/2", ""),
}
# For a large x and a fixed order y (DLMF 10.17.3, 10.17.4, 10.40.1 and 10.40.2).
BESSEL = {
    "besselj": ("0", "1/sqrt(x)"),
    "bessely": ("0", "1/sqrt(x)"),
    "besseli": ("exp(x)/sqrt(2*pi*x)*(1 - (4*y^2 - 1)/(8*x))", "exp(x)/x^(5/2)"),
    "besselk": ("exp(-x)*sqrt(pi/(2*x))*(1 + (4*y^2 - 1)/(8*x))", "exp(-x)/x^(5/2)"),
}
BESSEL_AT_ZERO = ("(x/2)^y/gamma(y + 1)", "x^(y + 2)")  # of the first kind (DLMF 10.2.2, 10.25.2)


def with_error(main: str, error: str, *args: Node) -> Node:
    """A tree that only a `SeriesExpander` reads, since `O` is no part of the language."""
    tree = instance(main, *args)
    return call("add", tree, call("O", instance(error, *args))) if error else tree
