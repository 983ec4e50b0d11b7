from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import boundcalc as bc
from boundcalc.cli.main import main
from boundcalc.language.assumptions import statements
from boundcalc.language.spelling import spelling_of
from boundcalc.numeric.context import Context


def symbol(key, question, *assume, **values):
    context = Context.of(values)
    context, tree = context.reading(question, test=None)
    return context.about(tree, assume=assume).catalogue.symbols[key]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a, b > 0", ["a > 0", "b > 0"]),
        ("a and b are positive integers", ["a > 0", "a integer", "b > 0", "b integer"]),
        ("a > 0, max(b, c) < 1", ["a > 0", "max(b, c) < 1"]),
        ("0 < delta < 1 and q integer", ["0 < delta < 1", "q integer"]),
        ("p, q in (0, 1]", ["p > 0", "p <= 1", "q > 0", "q <= 1"]),
        ("a ∈ [1, ∞), k ∈ ℤ", ["a >= 1", "k integer"]),
        (r"a, b \geq 0", [r"a \geq 0", r"b \geq 0"]),
        ("-1 < a, b", ["-1 < a", "-1 < b"]),
        ("a < 0 or a > 1", ["a < 0 or a > 1"]),
    ],
)
def test_assumptions_as_they_are_said(text, said):
    assert [" ".join(one).strip() for one in statements(text)] == said


@pytest.mark.parametrize(
    ("key", "question", "assume", "domain"),
    [
        ("kappa", "kappa", ["kappa >= 1"], "a real number with kappa >= 1"),
        ("kappa", "kappa", ["kappa <= 5"], "a real number with kappa > 0 and kappa <= 5"),
        ("kappa", "kappa <= 1", [], "a real number with kappa > 0"),
        ("kappa", "kappa + 1", [], "a real number with kappa > 0 and kappa <= 1"),
        ("beta", "beta", ["0 < beta < 1/2"], "a real number with beta > 0 and beta < 1/2"),
        ("beta", "mu", ["beta < 3"], "a real number with beta > 1"),
        ("t", "t", ["t <= 0"], "a real number with t <= 0"),
        ("n", "n", ["n > -2.5"], "an integer with n >= -2"),
        ("n", "n", ["n < 10"], "an integer with n >= 1 and n <= 9"),
        ("n", "n", ["n real"], "a real number"),
        ("q", "q*omega", ["q integer", "q > 0", "q >= 0"], "an integer with q >= 1"),
    ],
)
def test_a_letter_has_the_range_that_its_user_gives(key, question, assume, domain):
    assert symbol(key, question, *assume).domain == domain


def test_another_papers_range_proves_nothing_of_a_users_letter():
    assert bc.prove("(1-1/kappa)^n <= 0", assume="kappa >= 1").verdict == "refuted"
    assert bc.prove("alpha_star*beta >= 1", assume="beta > 0").verdict == "refuted"
    assert bc.prove("2 a b ≤ a² + b²").verdict == "proved"
    whole = bc.prove("q^2 >= q", assume="q integer")
    assert whole.verdict == "proved" and "q is an integer" in whole.notes
    assert bc.prove("q^2 >= q").verdict == "refuted"


def test_a_value_outside_a_papers_range_is_the_users():
    assert bc.evaluate("kappa^2 + alpha", kappa=3, alpha=0.05).exact * 20 == 181
    assert bc.evaluate("n/2", n="2a", a=1.5).exact * 2 == 3
    assert bc.evaluate("n/2", n="2a", a=0.25).status == "invalid"
    assert bc.compile("kappa^2 + λ", "kappa λ")(3, Fraction(1, 2)).rational == Fraction(19, 2)
    assert bc.evaluate("λ + δ", lambda_=1, δ=2).exact == 3
    for values in ("0..2:0.5", np.arange(5) / 2, [0, "1/2", 1, 1.5, 2]):
        for key in ("eps", "tau", "b"):
            found = bc.sweep(f"2{key} + 1", **{key: values}).values
            assert found == pytest.approx([1, 2, 3, 4, 5])
    assert bc.evaluate("μ + 2σ", mu=-3, sigma=1).exact == -1
    assert bc.prove("mu^3 >= 0", assume="mu real").verdict == "refuted"
    with pytest.raises(bc.InputError, match="beta must be"):
        bc.evaluate("mu", beta=0.5)


@pytest.mark.parametrize(
    ("text", "values", "cause"),
    [
        ("C_tilda", {}, "did you mean 'C_tilde'"),
        ("h_mx", {}, "did you mean 'h_max'"),
        ("omgea", {}, "did you mean 'omega'"),
        ("rho_mx", {}, "did you mean 'rho_max'"),
        ("ab", {}, r"a\*b, or one letter"),
        ("delta", {"delta_1": 1}, "no such letter.*did you mean 'delta'"),
        ("n^2", {"n": 2.5}, "n must be an integer"),
        (r"\epsilon", {"eps": 1}, "has epsilon, not eps"),
        (r"\mu\omega_d", {"mu": 1}, "called mu_own"),
        (r"\sigma(wx + b)", {}, "unknown function"),
        ("omega", {"D": 2}, "did you mean 'd'"),
    ],
)
def test_slips_are_not_taken_for_letters(text, values, cause):
    with pytest.raises(bc.InputError, match=cause):
        bc.evaluate(text, **values)


def test_letters_near_a_name_of_the_catalogue_are_still_letters():
    text = "C_hat + c_tilde + h_min + r_out + theta_star + r_n + M_max + alpha_start"
    assert len(bc.evaluate(text, alpha_start=1).unset) == 7


@pytest.mark.parametrize(
    ("assume", "cause"),
    [("0 < a, b < 1", "may mean"), ("1 < a < 1", "no point"), ("2a integer", "only a letter")],
)
def test_doubtful_assumptions_are_refused(assume, cause):
    with pytest.raises(bc.InputError, match=cause):
        symbol("a", "a + b", assume)


def test_every_letter_has_a_flag(capsys):
    flags = "--lambda 1 --δ=-2 --tau-tilde -4 --C_1 8 --c-k 16 --lam 32 --set d=64"
    assert main(["eval", "λ + δ + tau_tilde + C_1 + c_k + lam + d", *flags.split()]) == 0
    assert "= 115\n" in capsys.readouterr().out
    assert main(["show", "beta"]) == main(["show", "omega", "--d", "q", "--q", "2"]) == 0
    for command in (
        "show omega",
        "eval --d 2",
        "check fill_tail",
        "inconsistency --kernel brownian",
    ):
        assert main([*command.split(), "--delta", "1"]) == 2
        assert "delta" in capsys.readouterr().err


def test_spellings_of_letters():
    assert {key: spelling_of(key) for key in SPELT} == SPELT


SPELT = {
    "lambda": r"\lambda",
    "tau_tilde": r"\tilde{\tau}",
    "x_hat_1": r"\hat{x}_{1}",
    "C1": "C_{1}",
    "x_star": "x^{*}",
    "x_prime": "x'",
    "C_new": r"C_{\mathrm{new}}",
}


def test_latex_with_macros_in_a_question_its_values_and_its_assumptions(tmp_path, capsys):
    file = tmp_path / "macros.tex"
    file.write_text(r"\newcommand{\half}{\frac{1}{2}}")
    for macros in (file, str(file), file.read_text()):
        result = bc.evaluate(r"\half\lambda", lambda_=r"\half", macros=macros)
        assert result.exact * 4 == 1 and any("read as" in note for note in result.notes)
    assumed = ["--assume", r"a, b \geq \half", "--macros", str(file)]
    assert main(["prove", r"4ab \geq 1", *assumed]) == 0
    assert "a >= 1/2" in capsys.readouterr().out


@pytest.mark.parametrize("claim", ["(1 - mu/L)^2 <= 1", r"(1 - \mu/L)^2 <= 1"])
@pytest.mark.parametrize("assume", ["0 < mu <= L", r"0 < \mu \le L"])
def test_a_letter_with_an_entrys_name_is_one_letter_in_both_notations(claim, assume):
    proof = bc.prove(claim, assume=assume)
    assert proof.verdict == "proved" and proof.statement.parameters == {"mu", "L"}


def test_a_letter_and_the_entry_of_its_name_are_never_confused():
    assert bc.evaluate(r"\frac{\mu P}{\omega}", mu=3, P=4, omega=6).exact == 2
    assert bc.prove(r"\mu > 0").verdict == "refuted"
    assert bc.evaluate(r"\mu\omega_d", mu_own=3, d=1).exact == 6
    assert bc.evaluate("omega*r^d", d=1, r=3).exact == 6
    assert any("mu is an entry" in note for note in bc.prove("mu*exp(a) > 0").notes)
    with pytest.raises(bc.InputError, match="an entry elsewhere"):
        bc.prove(r"\mu > 0", assume=r"\mu_i > 0")


@pytest.mark.parametrize(
    ("claim", "assume"), [(r"\varepsilon > 0", r"\epsilon > 0"), (r"\lambda > 0", "lam > 0")]
)
def test_an_assumption_is_not_lost_to_another_spelling(claim, assume):
    with pytest.raises(bc.InputError, match="one letter in one way"):
        bc.prove(claim, assume=assume)


def test_typed_signs_in_latex():
    for typed, sign in {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}.items():
        assert bc.read_latex(rf"\delta {typed} 1") == bc.read_latex(rf"\delta {sign} 1")
    with pytest.raises(bc.InputError, match="a factorial"):
        bc.read_latex(r"\delta!=1")


def test_a_files_symbol_may_be_called_macros(tmp_path):
    file = tmp_path / "old.toml"
    file.write_text('[symbols.macros]\nabove = 0\n[twice]\nexpr = "2*macros"\n')
    assert bc.evaluate("twice", macros=3, catalogue=bc.load(file)).exact == 6


def test_export_takes_macros(tmp_path, capsys):
    (macros := tmp_path / "macros.tex").write_text(r"\newcommand{\size}{123}")
    (source := tmp_path / "numbers.toml").write_text("[Twice]\neval = '2 \\cdot \\size'\n")
    assert main(["export", str(source), "--macros", str(macros)]) == 0
    assert r"{\bcTwice}{\ensuremath{246}}" in capsys.readouterr().out


def test_a_files_own_letter_is_meant_in_latex_too(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('format = 2\n[symbols.mu]\nabove = 0\n[half]\nexpr = "mu/2"\n')
    assert bc.evaluate(r"\mu + \mathrm{half}", mu=2, catalogue=bc.load(file)).exact == 3


def test_a_kernels_advice_goes_with_a_number_of_points():
    kernel = SimpleNamespace(parameters=dict, advice="try a grid")
    assert "try a grid" in bc.evaluate("fill_design", n=9, d=2, kernel=kernel).notes
    assert "try a grid" not in bc.evaluate("omega", d=2, kernel=kernel).notes
