"""A `Plot` as a figure in a paper's type, and saving it whole. Only drawing imports matplotlib."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from boundcalc.answers.plots import Plot
from boundcalc.errors import InputError
from boundcalc.files import PathLike, output_path, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "font.size": 9,
    "axes.titlesize": 9,
    **dict.fromkeys(("legend.fontsize", "xtick.labelsize", "ytick.labelsize"), 8),
    "axes.formatter.use_mathtext": True,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "legend.labelspacing": 0.25,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.7,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "text.usetex": False,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.1,
}


def draw(plot: Plot, target: Path | IO[bytes] | None = None, **saving: Any) -> "Figure":
    """The figure, which is also written to any `target`, with the keywords of `savefig`."""
    from matplotlib import rc_context

    from boundcalc.publish.plots.layout import laid_out

    with rc_context(_STYLE):
        figure = laid_out(plot)
        if target is not None:
            figure.savefig(target, **saving)
    return figure


def check_plot_path(path: PathLike) -> None:
    """Call it before a long computation, so that a bad name costs nothing."""
    if Path(path).suffix.lower() not in (".pdf", ".png", ".svg"):
        raise InputError(f"{path}: a plot's name must end in .pdf, .png or .svg")
    output_path(path)


def save_plot(plot: Plot, path: PathLike) -> None:
    check_plot_path(path)
    with replacing(path) as scratch:
        draw(plot, scratch, dpi=300)
