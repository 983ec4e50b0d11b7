"""Reading a command line as people type it. Importing this must stay cheap, for `--help`."""

import re
from itertools import islice
from typing import Any

import click
from click.shell_completion import CompletionItem

from boundcalc.catalogue.loading import builtin_contents
from boundcalc.errors import InputError, excerpt
from boundcalc.language.letters import is_letter, plain_name

PARAMETER_PREFIX = "parameter_"


def flag(symbol: str) -> str:
    return "--" + symbol.replace("_", "-")


class Command(click.Command):
    """A command whose help ends with the parameters' flags and an example."""

    def __init__(self, *args: Any, example: str, **keys: Any) -> None:
        super().__init__(*args, **keys)
        self.example = example

    def add_options(self, options: list[click.Option]) -> None:
        self.params += options
        # A command's own option wins over a parameter's flag of the same name.
        own = {opt for p in self.params if not _is_parameter(p) for opt in p.opts}
        self.params = [p for p in self.params if not _is_parameter(p) or own.isdisjoint(p.opts)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An expression may start with a minus sign: with a space in front it is no flag."""
        options = (p for p in self.params if isinstance(p, click.Option))
        flags = {opt: p for p in options for opt in (*p.opts, *p.secondary_opts)}
        args = _with_letters_set(args, flags) if "--set" in flags else args
        for position, arg in enumerate(args):
            before = flags.get(args[position - 1]) if position else None
            if re.match(r"-[^-]", arg) and arg not in flags and (before is None or before.is_flag):
                args[position] = f" {arg}"
        if not ctx.resilient_parsing:
            _refuse_contradictions(args, flags)
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        flags = (p.opts[0] for p in self.params if _is_parameter(p) and incomplete.startswith("-"))
        hidden = [CompletionItem(flag) for flag in flags if flag.startswith(incomplete)]
        return super().shell_complete(ctx, incomplete) + hidden

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if flags := [p.opts[0] for p in self.params if _is_parameter(p)]:
            with formatter.section("Parameters (boundcalc list --parameters explains them)"):
                # A hyphen that the formatter will not break at.
                text = click.wrap_text(
                    " ".join(flags).replace("-", "\0"), formatter.width, "  ", "  "
                )
                formatter.write(text.replace("\0", "-") + "\n")
        with formatter.section("Example"):
            for line in self.example.splitlines():
                formatter.write(f"  {line}\n")


def _with_letters_set(args: list[str], flags: dict[str, click.Option]) -> list[str]:
    """Any letter has a flag: --delta 0.05 is --set delta=0.05."""
    named = set(re.findall(r"\w+", " ".join(arg for arg in args if not arg.startswith("--"))))
    done: list[str] = []
    words = iter(args)
    for word in words:
        if word == "--":
            return [*done, word, *words]
        spelling, equals, attached = word.partition("=")
        letter, option = plain_name(spelling[2:].replace("-", "_")), flags.get(spelling)
        # --c-k is the flag of a parameter in capitals only where no c_k is written.
        is_free = option is None or (_is_parameter(option) and letter in named)
        if spelling.startswith("--") and is_letter(letter) and is_free:
            if not (value := attached if equals else next(words, "")) or value.startswith("--"):
                raise InputError(f"{spelling} requires an argument: the value of {letter}")
            done += ["--set", f"{letter}={value}"]
        else:
            takes_next = option is not None and not (option.is_flag or equals)
            done += [word, *islice(words, takes_next)]
    return done


def _refuse_contradictions(args: list[str], flags: dict[str, click.Option]) -> None:
    """Of two values for one setting, click would keep the last and say nothing."""
    first: dict[str | None, tuple[object, str]] = {}
    words = iter(args)
    for word in words:
        if word == "--":
            return
        spelling, equals, attached = word.partition("=")
        if (option := flags.get(spelling)) is None:
            continue
        value: object
        if option.is_flag:
            value, shown = (option.flag_value, spelling in option.opts), spelling
        elif (value := attached if equals else next(words, None)) is None:
            return
        else:
            shown = f"{spelling} {excerpt(value)}"
        earlier, earlier_shown = first.setdefault(option.name, (value, shown))
        if earlier != value and not option.multiple:
            raise InputError(f"{earlier_shown} and {shown} are both given; keep one")


def _is_parameter(option: click.Parameter) -> bool:
    return (option.name or "").startswith(PARAMETER_PREFIX)


def formula_names(ctx: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    """For the shell to complete an argument with."""
    return [name for name in builtin_contents().entries if name.startswith(incomplete)]


def assignments(texts: tuple[str, ...], option: str) -> dict[str, str]:
    """NAME=VALUE pairs."""
    found: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise InputError(f"{option} takes NAME=VALUE, not {excerpt(text)}")
        if found.setdefault(key, value) != value:
            raise InputError(f"{key} is given two values")
    return found
