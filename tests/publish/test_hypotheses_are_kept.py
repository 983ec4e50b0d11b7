"""What LaTeX says must be true as it stands, with only the hypotheses that it prints."""

import pytest

import boundcalc as bc


def inline(answer, **options):
    return bc.latex(answer, form="inline", width=1000, **options)


def test_solutions_that_an_assumption_cuts_off_are_not_said_to_go_on():
    cut = bc.solve("(z - 3)^2 <= 4", "z", assume="z <= 4")  # z = 6 is no solution
    assert inline(cut) == r"$z = 1$ gives $(z - 3)^{2} \leq 4$"
    assert inline(bc.solve("1/z <= 4", "z", assume="z > 0")).startswith(r"$z \geq 1/4$ gives")


def test_having_no_solution_rests_on_the_assumptions():
    assert r"provided that $z \geq 3$" in inline(bc.solve("z^2 <= 4", "z", assume="z >= 3"))


def test_a_range_that_a_paper_gave_to_a_letter_is_stated():
    assert inline(bc.simplify("sqrt(beta^2)")).endswith(r"provided that $\beta > 1$")
    assert r"\gamma \geq 0" in inline(bc.asymptotic("n^gamma + 1/n", "n"))


@pytest.mark.parametrize("form", ["inline", "equation", "theorem"])
def test_a_hypothesis_is_stated_once_and_a_heading_has_its_list(form):
    text = bc.latex(bc.prove("a <= a*b", assume="a, b >= 1"), form=form)
    assert text.count(r"a \geq 1") == text.count(r"b \geq 1") == 1 and "Proof" not in text


def test_a_theorem_calls_a_choice_a_choice():
    best = bc.optimize("a*z + c/z", "z", assume="a, c, z > 0")
    assert "Then the choice" in bc.latex(best, form="theorem")


def test_an_optimum_names_the_assumptions_that_make_it_one():
    assert r"with $z \leq 2$, $z = 2$" in inline(bc.optimize("(z - 3)^2", "z", assume="z <= 2"))
    assert "is an integer" in inline(bc.optimize("z + 10/z", "z", assume=["z integer", "z > 0"]))


@pytest.mark.parametrize("form", ["inline", "equation", "theorem"])
def test_a_bound_that_can_fail_by_chance_says_so_once(form):
    at = {"n": 100, "lam": "1/4", "gamma": 0, "tau": 3, "alpha_embed": 1, "M_alpha": 2}
    for subject in ("sampling_gap", bc.evaluate("sampling_gap", beta=2, zeta=0, **at)):
        assert bc.latex(subject, form=form).count(r"1 - 2e^{-\tau}") == 1
    refused = bc.evaluate("sampling_gap", beta=2, zeta=0, **at | {"lam": 1})
    assert "does not apply" in bc.latex(refused) and "Assumes" not in bc.latex(refused)
