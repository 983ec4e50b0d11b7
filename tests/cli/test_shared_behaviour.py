"""What every command does alike: options given twice, Ctrl-C, and other systems."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import click
import psutil
import pytest

from boundcalc.cli.main import cli, main

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals to a process group")
WITHOUT_FORK = "from boundcalc.runtime import processes; processes.can_copy = lambda: False\n"
COMMAND = "from boundcalc.cli.main import run; run()"
ENDLESS = ["eval", "zeta(1/3)", "--digits", "100000"]


@pytest.mark.parametrize("name", cli.list_commands(click.Context(cli)))
def test_no_option_takes_two_values(name, refused):
    for option in cli.get_command(click.Context(cli), name).params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            first, last = option.opts[0], max(option.opts, key=len)
            assert f"{first} '1' and {last} '2'" in refused(name, first, 1, f"{last}=2")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval P --nu 2 --nu 3", "nu is given two values"),
        ("eval P --nu 2 --set nu=3", "nu is given two values"),
        ("eval x --set x=1 --set x=2", "x is given two values"),
        ("list rate --reference", "every entry"),
        ("list --reference --format json", "as Markdown"),
        ("optimize x --minimize --maximize", "--minimize and --maximize"),
        ("solve x>1 --largest --least", "--largest and --least"),
        ("interpolate data.csv --power --no-power", "--power and --no-power"),
    ],
)
def test_contradictions_are_refused(refused, line, message):
    assert message in refused(line)


def test_an_option_may_repeat_its_value(run):
    assert run("eval 1/8 --digits 3 --digits=3 --unit --unit") == run("eval 1/8 --digits 3 --unit")


def test_windows_leaves_a_star_alone(tmp_path, monkeypatch, capsys):
    class Windows:
        name = "nt"

        def __getattr__(self, key):
            return getattr(os, key)

    (tmp_path / "2025").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", Windows())
    monkeypatch.setattr(sys, "argv", ["boundcalc", "eval", "2*5"])
    assert main() == 0
    assert "= 10" in capsys.readouterr().out


def test_the_end_of_a_file_is_no_interruption(monkeypatch, refused):
    def ends_early(*paths):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("boundcalc.cli.declaring.load", ends_early)
    assert "ended too early" in refused("eval 1")


@contextmanager
def started(code, *arguments, **options):
    """Its pipes close only when every process that it has started has gone."""
    with subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until(process, reached):
    while not reached(psutil.Process(process.pid).children(recursive=True)):
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def deep_in_arb(children):
    return any(child.cpu_times().user > 1.5 for child in children)


def assert_interrupted(process):
    assert process.communicate(timeout=60) == ("", "boundcalc: interrupted\n")
    assert process.returncode == 130


@posix
@pytest.mark.parametrize(("start", "send"), [("", "kill"), (WITHOUT_FORK, "killpg")])
def test_ctrl_c_stops_a_long_call_into_arb(start, send):
    with started(start + COMMAND, *ENDLESS) as process:
        wait_until(process, deep_in_arb)
        getattr(os, send)(process.pid, signal.SIGINT)
        assert_interrupted(process)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the call into Arb ends first")
def test_killing_the_command_stops_its_work():
    with started(COMMAND, *ENDLESS) as process:
        wait_until(process, deep_in_arb)
        process.kill()
        assert process.communicate(timeout=60) == ("", "")


@posix
def test_ctrl_c_is_heard_while_workers_start():
    line = "check fill_tail --d 1 --n 1000 --eps 0.1 --trials 900000 --jobs 2"
    with started(COMMAND, *line.split()) as process:
        wait_until(
            process, lambda children: len(children) >= 4
        )  # the command, 2 trackers, a worker
        os.killpg(process.pid, signal.SIGINT)
        assert_interrupted(process)


STUCK_WRITING = """
import signal, time
from boundcalc.files import replacing

def write(arguments):
    with replacing(arguments[0]) as scratch:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        scratch.write_text("half")
        time.sleep(1000)
"""


@posix
def test_a_command_that_must_be_killed_leaves_no_scratch_file(tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK_WRITING)
    (folder := tmp_path / "out").mkdir()
    (target := folder / "plot.pdf").write_text("old")
    code = "import stuck, sys; from boundcalc.cli.supervisor import supervised\n"
    code += "sys.exit(supervised(stuck.write, sys.argv[1:]))"
    with started(code, target, cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)}) as process:
        wait_until(process, lambda _: list(folder.glob(".*/*")))
        process.send_signal(signal.SIGINT)
        assert_interrupted(process)
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("plot.pdf", "old")]


@posix
def test_output_and_status_come_through_without_fork():
    with started(WITHOUT_FORK + COMMAND, "prove", "x^2 > 2*x") as process:
        out, err = process.communicate(timeout=60)
    assert ("refuted" in out, err, process.returncode) == (True, "", 1)
