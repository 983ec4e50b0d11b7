from boundcalc.empirical.compiled import compiled, on_first_compilation


def without_a_file(source):
    """A function that numba has nowhere to cache."""
    namespace = {}
    exec(source, namespace)
    return namespace["f"]


def test_compiles_where_nothing_can_be_cached_and_says_so_once():
    halve = compiled(without_a_file("def f(x): return x / 2"))
    invert = compiled(fastmath={"contract"})(without_a_file("def f(x): return 1 / x"))
    heard = []
    with on_first_compilation(lambda: heard.append("compiling")):
        assert (halve(3.0), invert(0.0)) == (1.5, float("inf"))
    with on_first_compilation(lambda: heard.append("again")):
        assert halve(5.0) == 2.5
    assert heard == ["compiling"]
