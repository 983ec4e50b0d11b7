"""The commands that read a file among other things take the header flags too."""

import pytest


@pytest.mark.parametrize(
    "line",
    [
        "spectrum --lam 1 --spectrum",
        "eval operator_norm --spectrum",
        "variance --kernel brownian --points",
        "check pointwise_error_sharp --kernel matern32 --nu 2 --points",
    ],
)
def test_a_numbered_header_reads_as_a_named_one(run, refused, tmp_path, line):
    path, rows = tmp_path / "column.csv", "0.75\n0.5\n0.25\n"
    path.write_text("x\n" + rows)
    named = run(line, path)
    assert named.status == 0
    path.write_text("0\n" + rows)
    assert "--header or --no-header" in refused(line, path)
    assert run(line, path, "--header").out == named.out


def test_points_on_a_sphere_are_read_without_their_values(run, tmp_path):
    path, line = tmp_path / "sphere.csv", "variance --kernel ntk --d 2 --points"
    path.write_text("x1,x2,x3\n1,0,0\n0,1,0\n")
    plain = run(line, path)
    path.write_text("x1,x2,x3,value\n1,0,0,5\n0,1,0,7\n")
    assert (plain.status, run(line, path).out) == (0, plain.out)
