"""Papers whose verdicts are known by hand, and slips seeded in identities that sympy made."""

import json
import random
from fractions import Fraction

import pytest
import sympy

import boundcalc as bc


@pytest.fixture
def steps(tmp_path):
    def read(text, name="paper.tex", **keys):
        (tmp_path / name).write_text(text, "utf-8")
        return bc.proofread(tmp_path / name, **{"time_limit": 20} | keys).steps

    return read


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        (r"So $\|f\|^2 \cdot 2ab \le \|f\|^2 (a^2+b^2)$.", "proved"),
        (r"So $\|f\|^2 \cdot 3ab \le \|f\|^2 (a^2+b^2)$.", "refuted"),
        (r"\[ (a+b)^2 = a^2 + ab + b^2 \]", "refuted"),
        (r"Thus $\Pr[A]^2 \le \Pr[A]$.", "proved"),
        (r"Then $\delta^2 \le \delta$ for all $0<\delta<1$.", "proved skipped skipped"),
        (r"Let $\delta \in (0,1)$. Then $\delta^2 \le \delta$.", "proved"),
        (r"Let $a, b > 0$. Then $a^2+b^2 \le (a+b)^2$.", "skipped proved"),
        (r"Then $\eta^2 L^2 \le \eta L$.", "needs"),
        (r"Then $\nu^2 \ge \nu$ and $d^2 \ge d$.", "needs needs"),
        (r"Hence $\frac{a^2 b}{2} + \frac{a^2 b}{2} = a^2$.", "refuted"),
        (r"Hence $(a+b)^2 = a^2 + b^2$.", "refuted"),
        (r"Let $T \ge 1$. Then $0 \le T x^2 + x^2 \le 2 x^2$.", "skipped proved refuted"),
        (r"So $0 \le |f(x) - g(x)| \ge |f(x) - h(x)| + |h(x) - g(x)|$.", "proved refuted"),
        (r"Hence $0 = p t^2 - t + q = (pt - q)(t - 1)$.", "skipped needs"),
        (r"Hence $\sum_{i=1}^n i = \frac{n(n+1)}{2}$.", "proved"),
        (r"Let $w>1$ or $w<-1$. Then $|w| = w$.", "skipped skipped needs"),
        (r"If $x>0$, we are done. Then $|x| = x$.", "skipped needs"),
        (r"If $x>0$, stop. In general $|x| = x$.", "skipped needs"),
        (r"If $x>0$ then $|x| = x$, and otherwise $|x| = -x$.", "skipped proved proved"),
        (r"If $x \ge 2$, stop. Otherwise, $x^2 \ge 2x$.", "skipped refuted"),
        (r"It is not true that $w>0$. Then $|w| = w$.", "skipped needs"),
        (r"Let $w>1$ or $w<-1$. Then $|w| = -w$.", "skipped skipped refuted"),
        (r"For $t=0$ it holds. By induction, $(t+2)^2 = t^2-4t+4$.", "skipped refuted"),
        (
            r"\begin{lemma} If $x>0$, stop.\end{lemma}\begin{proof} In general $|x|=x$.\end{proof}",
            "skipped proved",
        ),
        (r"Let $x < y$. Then $x + z \ge y + z$.", "skipped refuted"),
        (r"Let $\eta \le 1/L$, $L>0$. So $\eta - L\eta^2 \le -\eta$.", "skipped skipped refuted"),
        (r"Let $0 < M \le x$. So $\frac{1}{x+1} \le \frac{1}{M+2}$.", "skipped skipped refuted"),
        (r"Suppose $p + q = 1$. Then $p^2 - q^2 = p + q$.", "skipped refuted"),
        (r"Hence $a + b = 1$. Also $(a-b)^2 = a^2 + 2ab + b^2$.", "skipped refuted"),
        (r"So $\|x\|^2 - 2\|x\|^2 = 3\|x\|^2 \ge 1 \implies t > s$.", "refuted skipped skipped"),
        (r"So $(x+1)^2 = x^2+x+1$, which is not hard.", "refuted"),
        (r"For all $x>0$, $\log x \ge x-1$.", "skipped refuted"),
        (r"For $x>0$, $y>0$, the map is convex. So $|xy| = xy$.", "skipped skipped proved"),
        (r"The error is at most \[ 2/n + 3/n = 6/n. \]", "refuted"),
        (r"It ends, where we used $(a-b)^2 = a^2 + 2ab + b^2$.", "refuted"),
        (r"Then $(p-q)^2 = p^2 - q^2$.", "refuted"),
        (r"For $p\in[0,1]$ we have $p(1-p) \le \frac{1}{8}$.", "refuted"),
        (r"Then $1 - \frac{\mu}{\mu+\lambda} = \frac{\mu}{\mu+\lambda}$.", "refuted"),
        (r"Then $\frac{d}{n} \cdot d = \frac{d^2}{n}$.", "proved"),
        (r"Let $a$ and $b$ be positive numbers. Then $a^2 + b^2 \le (a+b)^2$.", "proved"),
        (r"Let $K$ and $L$ be Gram matrices. Then $KL = LK$.", "skipped"),
        (r"\begin{align} x+x &= 2x \\ \intertext{and so} &= 3x \end{align}", "proved refuted"),
        (
            r"\begin{lemma} If $x>0$, stop. Also go.\end{lemma}\begin{proof} $|x|=x$\end{proof}",
            "skipped proved",
        ),
        (r"Put $u := 2x$. Then $u^2 + x = 2x^2 + x$.", "skipped refuted"),
        (
            r"\begin{align} a(b+c) &= ab \nonumber\\ &\quad + ac && \text{by (1)}\end{align}",
            "proved",
        ),
        (r"\begin{align} x+x &= 2x & y+y &= 2y \\ z z &= z^2 \end{align}", "proved proved proved"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be x+x = 3x \ee", "refuted"),
        (r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{x+x &= 2x}", "proved"),
        (r"\newenvironment{eqn}{\[}{\]} \begin{eqn} x+x = 2x \end{eqn}", "proved"),
        ("% $x+x=3x$\n\\begin{tikzpicture} $x+x=3x$ \\end{tikzpicture}", ""),
        ("$x+x=3x$ % boundcalc: skip\n$y+y=3y$", "skipped refuted"),
        ("% boundcalc: assume n >= 3\nThen $2n+3 \\le n^2$.", "proved"),
    ],
)
def test_verdicts(steps, text, verdicts):
    assert [step.verdict for step in steps(text)] == verdicts.split()


@pytest.mark.parametrize(
    "text",
    [
        r"We solve $x^2 + 1 = 2x + 1$.",
        r"Suppose that $2ab \ge a^2+b^2+1$.",
        r"Setting the derivative to zero gives $2x + y = x + y$.",
        r"The update is $x = x - \eta g$.",
        r"So $\delta (AB) = \delta A \, B + A \, \delta B$ and $d(x^2) = 2x \, dx$.",
        r"So $y = x + t (b - Ax) = (I - tA) x + t b$.",
        r"So $f(x) \le \|g\| + h(x) \le h(x)$.",
        r"The exponent is $e = 129 - 127$.",
        r"If $y = a$, we are done. Otherwise we have $a < y < b$.",
        r"So $L = f(x) + \lambda (ax - b) = f(x)$.",
        r"So $c = \mathbb{E}[XY] - \mathbb{E}[X] \mathbb{E}[Y] = 0 - 0 \cdot 0$.",
        r"If $x>0$ and $y>0$, stop. Otherwise $|x| + |y| \ge 2|x| - |x|$.",
        r"So $O(n) + O(n) = O(n)$.",
        r"So $\frac{6797}{22} = 309$.",
        r"Put $x_k := \cos(k/n)$. The others have $x_k = \cos(2k/n)$.",
        r"Let $x>0$. We claim that $x \ge 1$. Suppose not. Then $x^2 < x$.",
        r"Let $n$ be sufficiently large. Then $n^2 + 100n \le 2n^2$.",
        r"Since $P$ is a projection, $(1-P)^2 = 1-P$.",
        r"All logarithms are base 2. Then $\log(2n) = 1 + \log n$.",
        r"Let $B$ be the unit ball. Then $B - B = 2B$.",
        r"It doubles the guess, $L = 2L$, and $I^2 = I$.",
        r"Recall that $|cA| = c^n |A|$.",
        r"Let $x > M$. The other side has $x < M$.",
        r"Suppose $K < 0$. Then $\sqrt{x} \le K x$. This is absurd.",
        r"Let $\delta > 0$. By Hoeffding, $\Pr[A] \ge 1 - \delta$ and $|f(x)| \le 2\delta$.",
        r"Hence $a + b = 1$. Therefore $a^2 - b^2 = a - b$.",
        r"Since $a - b \ge 0$ and $a - b \le 0$, they agree.",
        r"Equality holds when $y = 0$. So $(x+y)^2 \le 2x^2 + 2y^2$.",
        r"For a matrix $P$ we have $P^2 + P = 2P$.",
        r"So $U^\top U x + x = 2x$.",
        r"Thus $f(x) \le 2 g(x)$ and $L \eta^2 \le \eta$.",
        r"Since $a + b = 1$, we get $a^2 - b^2 = a - b$.",
        r"Thus $2x + 1 < 2x$, a contradiction.",
        r"The constant $C$ changes from line to line. Thus $Cx + Cx \le Cx$.",
        r"So $log n^2 = 2 log n$ and $1/3 = 0.333$.",
        r"\[ x^2 + x = 2x \iff x = 1 \]",
    ],
)
def test_no_false_alarm(steps, text):
    found = steps(text)
    assert found
    assert "refuted" not in [step.verdict for step in found]


def test_seeded_slips_have_true_witnesses(steps):
    rng, (x, y), lines, sides = random.Random(0), sympy.symbols("x y"), [], []
    for _ in range(8):
        left = (rng.randint(2, 5) * x + y) ** 2 * (x - rng.randint(2, 5) * y)
        right = sympy.expand(left)
        wrong = right + rng.choice([-2, 1]) * rng.choice(right.args)
        lines += [
            f"Hence $${sympy.latex(left)} = {sympy.latex(side)}.$$" for side in (right, wrong)
        ]
        sides.append(left - wrong)
    found = steps("\n".join(lines), "notes.md")
    assert [step.verdict for step in found] == ["proved", "refuted"] * 8
    for step, gap in zip(found[1::2], sides, strict=True):
        assert gap.subs({k: Fraction(v) for k, v in step.as_dict()["witness"].items()}) != 0


def test_a_hypothesis_ends_with_its_proof(steps):
    claim = r"Then $x^2 \le x^3$."
    text = r"\begin{lemma} Let $x \ge 1$. \end{lemma}"
    text += rf"\begin{{proof}} {claim} \end{{proof}} {claim}"
    _, inside, outside = steps(text)
    assert (inside.verdict, inside.uses, outside.verdict) == ("proved", ("x >= 1",), "needs")


def test_a_floor_is_not_above_its_argument(steps):
    text = r"""% boundcalc: assume l^* = 8\nu^2(\sqrt{d}+1)h
    Let $q:=\lfloor 1/l^{*}\rfloor$. We note that $q\geq\left(16\nu^{2}\sqrt{d}h\right)^{-1}$."""
    step = steps(text)[-1]
    at = {key: sympy.Rational(value) for key, value in step.as_dict()["witness"].items()}
    scale, root = 8 * at["nu"] ** 2 * at["h"], sympy.sqrt(at["d"])
    assert sympy.floor(1 / (scale * (root + 1))) < 1 / (2 * scale * root)


def test_inputs_stay_in_the_folder(tmp_path):
    (folder := tmp_path / "paper").mkdir()
    (tmp_path / "outside.tex").write_text("$y+y=3y$")
    (folder / "part.tex").write_text("\n$x+x=3x$ \\input{main}")
    (folder / "main.tex").write_text(r"\input{part} \input{../outside}")
    report = bc.proofread(folder / "main.tex")
    assert [(step.file, step.line) for step in report.steps] == [(str(folder / "part.tex"), 2)]
    assert "../outside" in report.unread


@pytest.mark.parametrize(
    "text",
    [
        r"\def\a{\[\a\a} \a x = y",
        r"\def\a{\a\a} $\a = 1$",
        "$" + "(" * 500 + "x = 1$ $x = " + "{" * 500,
        r"$$ = $$ $\frac = \text$ \[ \stackrel \] \begin{align} x = \\[ \newcommand",
    ],
)
def test_broken_sources_are_skipped(steps, text):
    assert {step.verdict for step in steps(text)} <= {"skipped"}


def test_a_bad_comment_names_its_line(steps):
    with pytest.raises(bc.InputError, match=r"paper\.tex:2: "):
        steps("\n% boundcalc: assume n >=\n$n = 1$")


def test_the_command(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.tex").write_text("So $2n+3 \\le n^2$. % boundcalc: require")
    outcome = run("proofread a.tex --format json")
    (step,) = json.loads(outcome.out)["steps"]
    assert (outcome.status, step["verdict"], step["needs"]) == (1, "needs", ["n >= 3"])
    assert run('proofread a.tex --assume "n >= 3" --jobs 2').status == 0
    assert run("proofread missing.tex").status == 2


@pytest.mark.parametrize(
    "rest",
    [
        "$, with equality if and only if $x = 1$.",
        "$, and equality holds when $x = 1$ and $y = 0$.",
        "$, which is attained at $x = 1$.",
        r" \text{ with equality iff } x = 1$.",
    ],
)
def test_a_case_of_equality_is_no_hypothesis(rest, tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(rf"For $x > 0$ we have $\ln x \ge x - 1{rest} So $\ln x \ge x - 1$.")
    assert "proved" not in {step.verdict for step in bc.proofread(paper).steps}


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose that $x>1$. Then it stops, which is a contradiction. Hence",
        r"Case 1: suppose $x>1$. It stops. Case 2: $x$ is small. Then",
        r"\item If $x>1$, it stops. \item In the remaining case,",
        r"When $x>1$ it diverges. For smaller steps,",
        "For example, if $x>1$ it stops.\n\nWe have",
        r"Let $x>1$ be fixed. Now let $x$ be any real number. Then",
        r"We want to show that $x>1$. Note that",
        r"We do not assume that $x>1$. We have",
        r"Earlier work requires $x>1$. We have",
    ],
)
def test_what_has_lapsed_proves_nothing(steps, text):
    assert steps(rf"{text} $x^2 \ge x$.")[-1].verdict == "needs"


def test_a_required_line_does_not_require_its_hypothesis(steps):
    found = steps(r"If $y \ge 1$ then $y^2 \ge y$. % boundcalc: require")
    assert [(step.required, step.fails) for step in found] == [(False, False), (True, False)]


def test_contradictory_assumptions_are_shown(steps):
    (step,) = steps(r"So $x + x \le x$.", assume=["x > 2", "x < 1"])
    assert step.verdict == "undecided"


def test_a_math_fence_is_read(steps):
    (step,) = steps("So\n```math\nx + x = 3x\n```\n", "notes.md")
    assert (step.line, step.verdict) == (3, "refuted")
