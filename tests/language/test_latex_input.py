"""LaTeX reads as the plain formula that its author means, or is refused."""

import random
import re
import subprocess
import sys

import pytest
import sympy

import boundcalc as bc
from boundcalc.catalogue.latex_reading import latex_tree
from boundcalc.language.functions import FUNCTIONS
from boundcalc.language.grammar import parse, parse_any
from boundcalc.language.latex import to_latex
from boundcalc.language.latex_input import is_latex
from boundcalc.language.latex_input.macros import load_macros, read_macros
from boundcalc.language.latex_input.reader import read_tree
from boundcalc.language.tree import Node, call, joined, name, number, rewrite
from boundcalc.numeric.latex_expression import read_latex

CATALOGUE = bc.load()


def table(text):
    return [tuple(part.strip() for part in line.split(" ## ")) for line in text.strip().split("\n")]


def read(text, macros="", **options):
    return latex_tree(text, CATALOGUE, read_macros(macros), test=None, **options)


def normal(tree):
    """Without the differences of form that print alike: nesting, a sign's place, e^x."""

    def rule(node):
        op, args = node.op, node.args
        if op == "exp":
            return call("pow", Node("e"), args[0])
        if op == "neg":
            return rule(call("mul", name("-1"), args[0]))
        if op == "div":
            return rule(call("mul", args[0], call("inverse", args[1])))
        if op in ("add", "mul", "and"):
            parts = [part for arg in args for part in (arg.args if arg.op == op else [arg])]
            return joined(op, sorted(parts, key=repr))
        return node

    return rewrite(tree, rule)


MEANINGS = r"""
\frac12 x + \tfrac a{2b} - {c \over d} ## 1/2*x + a/(2*b) - c/d
\sqrt[3]{x}\sqrt n\binom nk{n\choose 2} ## x^(1/3)*sqrt(n)*binomial(n, k)*binomial(n, 2)
2B_wB_u ## 2*B_w*B_u
\log^2 n + \log n^2 + \log(n)^2 + \log\log n ## log(n)^2 + log(n^2) + log(n)^2 + log(log(n))
\log_2 n \log m \cdot x ## log(n)/log(2)*log(m)*x
\log n/n + \log 1/\delta + n/\log n + \log 2n ## log(n)/n + log(1/delta) + n/log(n) + log(2*n)
\sin 2\pi x \cos{y} z + \sec x ## sin(2*pi*x)*cos(y)*z + 1/cos(x)
e^{-x} \mathrm{e}^2 e_1 ## e^(-x)*e^2*e_1
\bigl| x - |y| \bigr| + |a||b| ## abs(x - abs(y)) + abs(a)*abs(b)
\left\lfloor x \right\rfloor \lceil y \rceil ## floor(x)*ceil(y)
x'^2 + x^* + {x^\ast}^2 + \hat x_i + \hat{y_i} ## x_prime^2 + x_star + x_star^2 + x_hat_i + y_hat_i
x^{(k)} + c_{i-1} + x_{i,j} + \mathcal{F} ## x_sup_k + c_im1 + x_i_j + F_cal
1\,000 + 1{,}000{,}000 + 2\frac{x}{3} + .5 ## 1000 + 1000000 + 2*(x/3) + 0.5
a(b+c) + n(n-1) + \gamma(1-x) + \Gamma(1-x) ## a*(b+c) + n*(n-1) + gamma*(1-x) + gamma(1-x)
f\cdot(x) + \zeta(3) + (x)_+ + (n \vee 1) ## f*x + zeta(3) + max(x, 0) + max(n, 1)
\max\{a, b\}^2 + \min\left(1, x\right) ## max(a, b)^2 + min(1, x)
\sum_{k=1}^n k^2 x + 1 ## sum(k^2*x, k, 1, n) + 1
\sum_{k \ge 1} 2^{-k} + \prod_{1\le k\le n} (1+k) ## sum(2^(-k), k, 1, oo) + prod(1+k, k, 1, n)
\int_0^1 1 + d u\,du + 2 ## integral(1 + d*u, u, 0, 1) + 2
\int_{-\infty}^0 e^u \mathrm{d}u ## integral(e^u, u, -oo, 0)
\int_1^x \frac{du}{u} ## integral(1/u, u, 1, x)
\int_0^1\int_0^x y\,dy\,dx ## integral(integral(y, y, 0, x), x, 0, 1)
$0 < x \leqslant y \stackrel{(a)}{\ne} 2.$ ## 0 < x <= y != 2
a, b > 0 ## a > 0 and b > 0
\begin{align} a &\le b \\ &\quad + c \label{eq:c} \\ &\lesssim d \end{align} ## a <= b + c <~ d
x = O(n) ## x <~ n
x = 1 + \mathcal{O}(n) ## abs(x - 1) <~ n
\begin{cases} 1, & \text{if $x > 0$} \\ 2, & x \le 0 \end{cases} ## cases(x > 0: 1, 2)
\widetilde{C}_{\mathcal{K},\nu,d}^2 \tilde C_{{\cal K}, \nu, d} \omega_d ## C_tilde^2*C_tilde*omega
\gamma^* - \gamma ## inconsistency_threshold - gamma
\gamma^* - S \mu_i ## gamma_star - S*mu_i
p + \theta + D + \mu + P + \lambda ## p + theta + D + mu_own + P_own + lambda
N_\nu(\lambda) \le \lambda^{-1/\beta} ## effective_dimension <= lam^(-1/beta)
"""


@pytest.mark.parametrize(("latex", "plain"), table(MEANINGS))
def test_meanings(latex, plain):
    assert is_latex(latex) or latex.startswith(("a, b", "x = O"))
    assert normal(read(latex)) is normal(parse_any(plain))


REFUSALS = r"""
\log 2/\delta ## column 1: \log 2/\delta could mean \log(2/\delta) or \log(2)/\delta
1/2n ## column 2: 1/2n could mean 1/(2 n) or (1/2) n
1 + f(x) ## column 5: f(x) could mean f \cdot (x) or an unknown function
T(n-1) ## unknown function
\gamma(x) ## unknown function
\log n d ## \log(nd) or \log(n)d
\log(1+x)^2 ## (\log(1+x))^{2} or \log((1+x)^{2})
\sin^{-1} x ## the inverse of \sin or 1/\sin
x^23 ## ^{23} or ^{2} 3
10^-3 ## ^{-3}
x_max ## _{max}
x^{(k+1)} ## or an index
V^\pi ## or an index
x^T y ## a transpose
2\frac12 ## 2 + \frac{1}{2}
\frac123 ## a longer denominator
2 3 ## or 23
\max(1,000) ## thousands
1e-3 ## 10^{-3}
n!! ## double factorial
e^{i\pi} ## imaginary
{a+b}c ## as TeX shows it
\frac{dy}{dx} ## a derivative
sqrt(x+1) ## a word
\sum_{k=1}^n k + k^2 ## another k
\sum_{k=1}^n b_k ## depends on k
\sum_{k=1}^n k/\sum_{k=1}^n k^2 ## add brackets
\prod_{k=1}^n k \cdot x ## add brackets
1/\sum_{k=1}^n k/n ## add brackets
\log\log(n)^2 ## add brackets
K(x-y) ## unknown function
\int_0^1 x ## differential
x^* + x^\star ## both be called x_star
h + h_{X,\mathcal{X}} ## both be called h
||x|| ## not a number
\mathbb{E}[X] ## not a number
a = b \quad c = d ## two formulas
a &= b \\ -c &= d ## another formula
x < 1, y < 2 ## a comma
a \pm b ## + or -
\foo x ## \foo is not read
(0, 1] ## not a number
\frac{a}{b ## bracket open
"""


@pytest.mark.parametrize(("latex", "message"), table(REFUSALS))
def test_refusals(latex, message):
    with pytest.raises(bc.InputError, match=re.escape(message)):
        read(latex)


@pytest.mark.parametrize("key", CATALOGUE)
def test_every_entry_reads_back(key):
    formula = CATALOGUE[key]
    printed = bc.latex(key, form="math")
    tree = read(printed, paper=formula.entry.paper)
    assert normal(tree.args[1]) is normal(
        CATALOGUE.inline(formula.written, expanded(tree, formula))
    )


def expanded(tree, formula):
    """The entries that the printed formula writes out, having no spelling for them."""
    return set(formula.rests_on) - tree.args[1].names


def test_a_shared_spelling_goes_by_the_scope():
    assert read(r"\alpha", paper="inconsistency") is name("alpha_embed")
    assert read(r"\alpha", paper="sorting") is name("alpha")
    assert read(r"\varepsilon") is name("varepsilon")
    assert read(r"\varepsilon", near=["fill_tail"]) is name("eps")
    assert read(r"\varepsilon", given=["tol"]) is name("tol")
    assert read(r"\varepsilon", near=["eps", "tol"]) is name("varepsilon")
    assert read(r"\omega_d", given=["omega_d"]) is name("omega_d")


PREAMBLE = r"""\documentclass{article} \usepackage{mathtools} % \def\eps{wrong}
\makeatletter \def\eps{\epsilon} \def\eps@old#1,#2;{} \makeatother
\newcommand{\l}{\left} \renewcommand*\r{\right} \providecommand{\eps}{wrong}
\newcommand{\pow}[2][2]{(#2)^{#1}} \def\ratio#1#2{\frac{#1}{#2}} \def\upto#1.{#1}
\DeclareMathOperator*{\erfc}{erfc} \DeclarePairedDelimiter\abs{\lvert}{\rvert}
\let\oldsqrt\sqrt \renewcommand{\sqrt}[1]{\oldsqrt{#1}} \def\loop{\loop\loop}
\ifdraft \def\rate{1} \else \def\rate{2} \fi
"""


def test_macros(tmp_path):
    text = r"\l(\pow{a}\pow[3]b\r) + \ratio\eps2 + \erfc(\sqrt x) + \abs*{x}\abs[\big]{y}"
    assert read(text, PREAMBLE) is parse("a^2*b^3 + epsilon/2 + erfc(sqrt(x)) + abs(x)*abs(y)")
    for text, message in [(r"\upto x.", "delimited"), (r"\loop", "limit"), (r"\rate", "condition")]:
        with pytest.raises(bc.InputError, match=message):
            read(text, PREAMBLE)
    (tmp_path / "old.sty").write_bytes(b"% caf\xe9\r\n\\def\\two{2}\r\n")
    assert read_tree(r"\two", load_macros(tmp_path / "old.sty")) is number(2)
    with pytest.raises(bc.InputError, match="line 2"):
        read_macros("\n\\newcommand{\\open}{")


def test_a_caller_may_name_what_is_no_closed_formula():
    atoms = {}

    def opaque(text):
        return atoms.setdefault(text, f"A_{len(atoms)}")

    text = r"\left\| x \right\|_2^2 + 2\mathbb{E}[X] f(x) - \lVert x\rVert_{2} + \Pr[X > t]"
    assert read(text, opaque=opaque) is parse("A_0^2 + 2*A_1*A_2 - A_0 + A_3")
    with pytest.raises(bc.InputError, match="depends on k"):
        read(r"\sum_{k=1}^n f(k)", opaque=opaque)


def test_read_latex_gives_sympy():
    a, b = sympy.symbols("a b", real=True)
    assert read_latex(r"\l(\frac{a}{2b}\right)", macros=r"\newcommand{\l}{\left}") == a / (2 * b)
    assert read_latex(r"a \le b^2") == (a <= b**2)
    assert read_latex(r"1 \le 2").args == (1, 2)
    assert str(read_latex(r"a \lesssim b")) == "lesssim(a, b)"


def random_tree(rng, depth):
    if not depth or rng.random() < 0.15:
        letters = ["a", "f", "n", "T", "x_1", "tau_tilde", "x_prime", "gamma", "zeta", "Gamma", "k"]
        return parse(rng.choice([*letters, "1", "2", "10", "0.5", "pi", "e"]))
    unary = ["neg", "sqrt", "exp", "log", "sin", "abs", "floor", "factorial", "gamma", "erfinv"]
    unary += ["zeta", "digamma", "lambertw"]
    binary = [*["add", "mul", "mul", "div", "pow"] * 4, "max", "binomial", "beta", "besselk"]
    op = rng.choice([*unary, *binary, "sum", "prod", "integral"])
    args = [random_tree(rng, depth - 1) for _ in range(1 if op in unary else 2)]
    if op in ("sum", "prod", "integral"):
        return Node(op, (args[0], number(1), args[1]), "k")
    return call(op, *args)


@pytest.mark.parametrize("op", FUNCTIONS)
def test_every_function_reads_back(op):
    tree = call(op, *map(name, "ab"[: max(FUNCTIONS[op].least, 1 + (op in ("min", "max")))]))
    meant = parse("log(gamma(a))") if op == "loggamma" else tree
    assert normal(read_tree(to_latex(tree, {}))) is normal(meant)


def test_what_is_printed_is_never_misread():
    rng, refused = random.Random(0), []
    for _ in range(600):
        tree = random_tree(rng, 3)
        text = to_latex(tree, {})
        try:
            assert normal(read_tree(text)) is normal(tree), text
        except bc.InputError as error:
            refused.append(str(error))
    # Some of these trees have Gamma or zeta as a letter and as a function, which is ambiguous.
    assert len(refused) <= 36, "\n".join(refused)


def test_junk_gives_a_tree_or_one_line():
    rng, outcomes = random.Random(0), set()
    texts = [row[0] for row in table(MEANINGS) + table(REFUSALS)]
    pieces = [re.findall(r"\\[A-Za-z]+ ?|\\.|.", text) for text in texts]
    stock = [*(piece for parts in pieces for piece in parts), *"\\#%$&~é²\0\n", "{}", r"\text"]
    for _ in range(2500):
        parts = list(rng.choice(pieces))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(parts) + 1)
            parts[at : at + rng.randint(0, 3)] = rng.choices(stock, k=rng.randint(0, 2))
        try:
            opaque = rng.choice([None, lambda text: f"A_{len(text)}"])
            outcomes.add(type(read_tree("".join(parts), test=None, opaque=opaque)))
        except bc.InputError as error:
            assert str(error).isprintable()
            outcomes.add(type(error))
    assert outcomes == {Node, bc.InputError}


@pytest.mark.parametrize(
    "text", ["{" * 5000, r"\sqrt" * 1900 + " x", "-" * 9000 + "x", "x" * 10_001, r"\log" * 2000]
)
def test_limits(text):
    with pytest.raises(bc.InputError, match=r"nested|limit"):
        read(text)


def test_plain_text_does_not_load_the_reader():
    reader = "boundcalc.language.latex_input.tokens"
    code = f"import boundcalc, sys; boundcalc.evaluate('1'); sys.exit('{reader}' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_gamma_before_a_bracket_is_not_silently_a_product():
    from boundcalc.language.latex_input.reader import read_tree

    with pytest.raises(bc.InputError, match="could mean"):
        read_tree(r"\Gamma(1 + x)", {}, {"gain": r"\Gamma"})
