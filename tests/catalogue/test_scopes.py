"""Files of format 2: whose name is whose, in files and in questions."""

from fractions import Fraction

import pytest

import boundcalc as bc
from boundcalc.catalogue.catalogue import Catalogue, as_tree
from boundcalc.catalogue.loading import builtin_contents, read_file

MINE = r"""
format = 2
[papers.mine]
short = "Mine"
[symbols]
beta = { above = 0, below = 1, latex = 'b' }
nu = { above = 0 }
N = { integer = true, at_least = 1, role = "sample_size" }
[P]
expr = "beta + beta(1, 2)*a"
source = "Lemma 1"
[rate]
kind = "upper"
quantity = "squared_l2_error"
expr = "nu*beta/N"
assumes = ['$beta < 1/2$, the beta of $f \in \mathcal{F}$ and $P$', 'it costs \$5']
[both]
expr = "beta*inconsistency.inconsistency_exponent"
[halved]
expr = "both(beta = 1/2)"
[tied]
expr = "inconsistency.inconsistency_exponent(beta = 1/beta) + gamma"
"""
THEIRS = {"gamma": Fraction(1, 2), "alpha_star": Fraction(3, 5)}


def exponent(beta, gamma, alpha_star):
    return (gamma - 3 * (alpha_star - Fraction(1) / beta)) / (3 * alpha_star - Fraction(2) / beta)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(text, name="mine.toml"):
        (tmp_path / name).write_text(text, "utf-8")
        return name

    return written


@pytest.fixture
def mine(write):
    return bc.load(write(MINE))


def exact(expression, catalogue, **values):
    return bc.evaluate(expression, catalogue=catalogue, **values).exact


def test_a_file_takes_the_bare_names_and_replaces_nothing(mine):
    assert exact("P", mine, beta="1/4", a=-2) == Fraction(-3, 4)
    assert (mine["P"].source, mine["mine.P"].name) == ("Mine, Lemma 1", "P")
    assert mine["sorting.P"].source == bc.formula("P").source
    assert not any(formula.statement.replaced for formula in mine.values())


def test_every_built_in_entry_keeps_its_meaning(mine):
    for name, formula in bc.load().items():
        key = mine.key(f"{formula.entry.scope}.{name.rpartition('.')[2]}")
        focused = mine.focused(mine.resolved(as_tree(key)))
        now, then = focused[key].statement, bc.load().focused(as_tree(name))[name].statement
        assert now.tree is then.tree, name
        assert [c.obligation for c in now.conditions] == [c.obligation for c in then.conditions]


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("inconsistency_exponent", {"beta": 2}),
        ("inconsistency.inconsistency_exponent", {"inconsistency.beta": 2}),
        ("inconsistency_exponent(beta = 2)", {}),
        ("inconsistency_exponent(beta = 1/mine.beta)", {"mine.beta": "1/2"}),
        ("2*both", {"beta": "1/2", "inconsistency.beta": 2}),
        ("2*mine.beta*inconsistency_exponent", {"mine.beta": "1/2", "inconsistency.beta": 2}),
        ("inconsistency_exponent*beta/2", {"beta": 2}),
        ("2*halved", {"beta": 2}),
        ("tied - 1/2", {"beta": "1/2"}),
    ],
)
def test_each_value_reaches_the_right_namesake(mine, expression, values):
    assert exact(expression, mine, **values, **THEIRS) == exponent(2, **THEIRS)


def test_a_question_with_two_namesakes_asks_for_each(mine):
    result = bc.evaluate("both", catalogue=mine, beta="1/2", **THEIRS)
    assert result.unset == ("inconsistency.beta",)
    assert any("--set inconsistency.beta=" in note for note in result.notes)


def test_two_files_each_have_a_delta(write):
    one = write('format = 2\n[symbols.delta]\nabove = 1\n[big]\nexpr = "delta"', "one.toml")
    two = write('format = 2\n[small]\nexpr = "-delta"', "two.toml")
    catalogue = bc.load(one, two)
    assert (exact("big", catalogue, delta=2), exact("small", catalogue, delta=-1)) == (2, 1)
    assert exact("big + small", catalogue, **{"one.delta": 5, "two.delta": 1}) == 4


def test_format_1_means_the_same_after_format_2(write):
    old = write('[twice]\nexpr = "2*beta_ntk*beta"\n[P]\nexpr = "7"', "old.toml")
    catalogue = bc.load(write(MINE), old)
    assert exact("twice", catalogue, beta=3, d=1) == 12
    assert exact("sorting.P", catalogue) == 7
    assert exact("mine.P", catalogue, beta="1/2", a=0) == Fraction(1, 2)


def test_an_entry_is_replaced_only_by_saying_so(write):
    text = 'format = 2\n[symbols.nu]\n[C_tilde]\nreplaces = "sorting.C_tilde"\nexpr = "d*C_K"'
    new = bc.load(write(text))
    same = bc.load(write('[C_tilde]\nexpr = "d*C_K"', "old.toml"))
    values = {"nu": 2, "d": 3, "h": "1e-4", "unit": True}
    assert exact("l2_error", new, **values) == exact("l2_error", same, **values)
    assert new["l2_error"].statement.replaced == ("C_tilde",)
    assert new["C_tilde"].title == bc.formula("C_tilde").title


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[A]\nexpr = "kappa"', "[A]: expr: kappa is another paper's: write inconsistency.kappa"),
        ('[A]\nexpr = "kappa"', "declare your own as [symbols.kappa]"),
        ('[A]\nexpr = "C_tilde"', "write sorting.C_tilde"),
        ('[A]\nexpr = "sorting.C_tild"', "did you mean 'sorting.C_tilde'"),
        ('[A]\nexpr = "1"\nrequires = ["dleta > 0"]', "[A]: requires: unknown name 'dleta'"),
        ('[A]\nexpr = "1"\nreplaces = "sorting.P"', '[P] with replaces = "sorting.P"'),
        ('[A]\nexpr = "1"\nassumes = "$x"', "[A]: assumes: a $ in"),
        ("[A]\nexpr = '1'\ntitle = '$\\input{x}$'", "[A]: title: the LaTeX for a formula"),
        ('[symbols.A]\n[A]\nexpr = "1"', "A is declared already"),
        ('scope = "sorting"', "scope: sorting is taken"),
        ('[A]\nexpr = "B(beta = 1)"\n[B]\nexpr = "A(beta = 1)"\n[symbols.beta]', "cycle"),
        ('[A]\nexpr = "1"\nprobability = 2', "[A]: probability: it must be between 0 and 1"),
    ],
)
def test_errors_name_the_file_and_the_key(write, refused, text, message):
    error = refused("list --formulas", write(f"format = 2\n{text}"))
    assert "mine.toml" in error
    assert message in error


def test_a_role_tells_solve_and_latex_what_a_symbol_is(mine, run):
    theorem = run("latex rate --form theorem --formulas mine.toml").out
    assert r"\hat{f}_{N}" in theorem
    assert r"$b < 1/2$, the beta of $f \in \mathcal{F}$ and $P$" in theorem
    assert r"it costs \$5" in theorem
    assert r"\beta" not in theorem
    solved = run("solve 'rate <= 0.01' --for N --nu 1 --beta 1/2 --formulas mine.toml").out
    assert "N ≥ 50" in solved


def test_a_kernel_and_a_check_know_a_role_and_no_mere_name(write, run):
    write(
        'format = 2\n[symbols]\nnu = {}\nD = { integer = true, at_least = 1, role = "dimension" }\n'
        'N = { integer = true, at_least = 1, role = "sample_size" }\n'
        '[scaled]\nexpr = "nu*C_K*D"\n'
        '[fill]\nkind = "upper"\nquantity = "fill_distance"\nexpr = "nu*sqrt(D) + 1/N"'
    )
    line = "--kernel matern52 --format json"
    ours = run(f"eval scaled --nu 0.5 --D 2 --set common.nu=2 --formulas mine.toml {line}").json
    theirs = run(f"eval C_K --nu 2 --d 2 {line}").json
    assert ours["results"][0]["value"] == theirs["results"][0]["value"]
    checked = bc.check("fill", catalogue=bc.load("mine.toml"), N=4, D=1, nu=2, trials=1)
    assert [float(row.bound) for row in checked.rows] == [2.25]


def test_a_built_in_file_takes_no_name_away(write):
    text = (
        "format = 2\n[papers.new]\n[symbols]\nbeta = { below = 1 }\ndelta = { above = 0 }\n"
        '[fresh]\nexpr = "beta + delta"\n[P]\nexpr = "s"'
    )
    catalogue = Catalogue(read_file(text, "new.toml", builtin_contents(), False)).checked()
    assert exact("fresh", catalogue, beta=-1, delta=3) == 2
    assert exact("fresh - beta", catalogue, beta=-1, delta=3) == 3
    assert exact("delta", catalogue, delta=-3) == -3
    assert exact("new.P", catalogue, s=4) == 4
    assert catalogue["P"].source == bc.formula("P").source
    old = catalogue.extend(write('[symbols.delta]\n[fresh]\nexpr = "delta"'))
    assert (exact("fresh", old, delta=-1), old["fresh"].statement.replaced) == (-1, ())


def test_diff_compares_two_files(write):
    text = 'format = 2\n[symbols.beta]\n[A]\nexpr = "{}*beta"\n[B]\nexpr = "1"\n[{}]\nexpr = "A"'
    old, new = write(text.format(2, "gone"), "v1.toml"), write(text.format(3, "come"), "v2.toml")
    found = bc.diff(bc.load(new), base=bc.load(old), beta=-1)
    kinds = {change.name: str(change.how) for change in found.changes}
    assert kinds == {"A": "replaced", "come": "added", "gone": "removed"}
    assert found["A"].factor == "3/2"


def test_formulas_may_be_latex_with_the_files_macros(write):
    catalogue = bc.load(
        write(
            "format = 2\nmacros = '\\newcommand{\\reg}{\\lambda}'\n"
            "[symbols.lam]\nlatex = '\\lambda'\n[A]\nexpr = '\\frac{2B}{\\reg\\sqrt{n}}'\n"
            "requires = ['\\reg \\le 1']\nassumes = ['$\\reg$ is fixed']"
        )
    )
    assert exact("A", catalogue, B=3, lam="1/2", n=4) == 6
    assert bc.evaluate("A", catalogue=catalogue, B=3, lam=2, n=4).status == "invalid"
    assert r"\reg" not in bc.latex("A", form="theorem", catalogue=catalogue)


def test_a_files_macros_hold_in_its_spellings_and_in_questions(write):
    catalogue = bc.load(
        write(
            "format = 2\nmacros = '\\newcommand{\\reg}{\\alpha}'\n"
            "[symbols.ridge]\nlatex = '\\reg'\n[risk]\nexpr = '2\\reg'"
        )
    )
    assert exact(r"\mathrm{risk} + \reg", catalogue, ridge=3) == 9
    assert bc.solve(r"\mathrm{risk} \ge 8", r"\reg", catalogue=catalogue).value == 4
    with pytest.raises(bc.InputError, match=r"write \\mathrm\{risk\}"):
        exact(r"risk + \reg", catalogue, ridge=3)


def test_the_papers_own_commands_ignore_a_files_namesakes(write, run):
    write(
        "format = 2\n[symbols]\nbeta = { below = 0 }\nlam = { below = 0 }\ni = {}\n[mu]\nexpr = 1"
    )
    for line in (
        "inconsistency --kernel brownian --gamma 0.5",
        "spectrum --kernel brownian --lam 1",
    ):
        assert run(f"{line} --formulas mine.toml") == run(line)


def test_a_substitution_is_printed_as_an_author_would(write):
    text = (
        "format = 2\n[symbols]\nb = { above = 1 }\nc = { at_least = 1 }\n"
        '[risk]\nexpr = "z^c + 1/z"\n[best]\nexpr = "risk(z = n^(-b))"'
    )
    assert "n^{-bc} + n^{b}" in bc.latex("best", catalogue=bc.load(write(text)))
