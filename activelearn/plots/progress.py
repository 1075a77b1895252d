"""The learning curve: the estimated error against the number of results, with the audits."""

from collections.abc import Sequence

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from activelearn.decisions.history import Checkpoint
from activelearn.plots import style
from activelearn.plots.canvas import new_figure
from activelearn.plots.fonts import use_fonts, warn_of
from activelearn.plots.text import wrapped

FLOOR = 1e-6  # a log axis has no place for an estimate of zero
Bound = tuple[int, float, object]  # an audit's count of results, its bound, and its class


def plot_progress(
    curve: Sequence[Checkpoint], bounds: Sequence[Bound], results: int, whole: str
) -> Figure:
    """`whole` is what the errors are shares of."""
    figure = new_figure(7.5, 5.4)
    ax = figure.add_subplot()
    ax.set_title("How the map has improved", loc="left", color=style.INK, fontsize=12, pad=10)
    ax.set(xlabel="results", ylabel="wrongly mapped", xlim=(0, 1.04 * max(results, 1)))
    ax.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=style.MUTED, linewidth=0.8)
    ax.tick_params(which="both", color=style.MUTED, labelcolor=style.INK, labelsize=9)
    if not curve and not bounds:
        message = "No estimate yet: it takes two outcomes and more than a few results."
        ax.text(0.5, 0.5, message, ha="center", color=style.MUTED, transform=ax.transAxes)
        ax.set_yticks([])
        return figure
    if curve:
        counts, errors, worst = zip(*curve, strict=True)
        lines = (
            (worst, "estimate for the worst class, as a share of it", 1),
            (errors, f"estimate, as a share of {whole}", 0),
        )
        for shares, name, code in lines:
            heights = [max(share, FLOOR) for share in shares]
            marker = style.marker(code)
            ax.plot(counts, heights, color=style.colour(code), marker=marker, ms=5, label=name)
    _mark_audits(ax, bounds, whole)
    _percent_scale(ax)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), frameon=False, fontsize=9.5)
    caption = "Estimates are refitted from the first results, and know nothing of unseen regions."
    figure.supxlabel(caption, fontsize=8.5, color=style.MUTED)
    warn_of(use_fonts(figure))
    return figure


def _mark_audits(ax: Axes, bounds: Sequence[Bound], whole: str) -> None:
    for index, within in enumerate(dict.fromkeys(within for _, _, within in bounds)):
        counts, heights, _ = zip(*(each for each in bounds if each[2] == within), strict=True)
        where = whole if within is None else within
        face = style.INK if within is None else style.colour(2 + index)
        label = wrapped(f"audit: at most this share of {where} (95%)", 44)
        ax.plot(counts, heights, "v", ms=9, mfc=face, mec=style.INK, label=label)


def _percent_scale(ax: Axes) -> None:
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    ax.set_ylim(low / 1.5, high * 1.5)
    ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    ax.yaxis.set_minor_formatter(ticker.NullFormatter())
    ax.grid(axis="y", color=style.HATCH_INK, linewidth=0.4, alpha=0.6)
