from typing import Any

import click

from boundcalc.cli import options
from boundcalc.cli.kernel_options import kernel_options
from boundcalc.cli.output import ANSWERED, NEGATIVE, emit, say
from boundcalc.cli.spectrum_options import spectrum_options
from boundcalc.errors import InputError


@options.command(
    "eval",
    example="boundcalc eval --nu 2 --d 5\n"
    'boundcalc eval l2_rate "sqrt(C_tilde)" --nu 2 --d 5 --n 1e30 --unit --digits 50',
)
@click.argument(
    "expressions", nargs=-1, metavar="[NAME-OR-EXPRESSION]...", shell_complete=options.formula_names
)
@options.digits_option()
@options.format_option
@options.parameter_options
@options.catalogue_option
@kernel_options
@spectrum_options
def command(
    expressions: tuple[str, ...],
    digits: int,
    output_format: str,
    parameters: dict[str, str],
    unit: bool,
    catalogue: Any,
    kernel: Any,
) -> int:
    """Evaluate constants and bounds, with certified digits.

    With no names, shows everything that the given parameters determine. A bound or a threshold is
    shown at its safe end, so that it can be quoted.
    """
    from boundcalc.cli.results_view import show_overview, show_result
    from boundcalc.numeric.evaluation import evaluate_bound, overview
    from boundcalc.numeric.parameters import bind
    from boundcalc.publish.results import reading_table, record_table

    bindings = bind(catalogue, parameters, unit=unit, kernel=kernel)
    results = [evaluate_bound(text, bindings, digits) for text in expressions]
    if not (results := results or overview(bindings, digits)):
        raise InputError("name a formula, or give parameters that fix one, such as --nu 2 --d 5")
    for result in results:
        result.exact, result.safe()

    def view() -> None:
        if not expressions:
            return show_overview(results)
        for position, result in enumerate(results):
            if position:
                say()
            show_result(result)
        return None

    table = record_table if output_format == "csv" else reading_table
    emit(
        output_format,
        lambda: {"results": [r.as_dict() for r in results]},
        lambda: table(results),
        view,
    )
    return NEGATIVE if expressions and any(r.status == "invalid" for r in results) else ANSWERED
