"""The plot of quality against time."""

from pathlib import Path
from statistics import geometric_mean

from runs import Results, ratios


def write_plot(results: Results, tools: list[str], path: Path) -> None:
    """A dot for each case and a diamond for their geometric mean, relative to the first tool."""
    from matplotlib import figure, rc_context, ticker  # only the plot needs it

    canvas = figure.Figure(figsize=(8, 4.5), layout="constrained")
    axes = canvas.add_subplot(xscale="log", yscale="log")
    for at, tool in enumerate(tools):
        if found := ratios(results, tool, tools[0]):
            costs, seconds, *_ = zip(*found, strict=True)
            axes.scatter(seconds, costs, s=16, color=f"C{at}", alpha=0.4, linewidths=0)
            mean = geometric_mean(seconds), geometric_mean(costs)
            axes.scatter(*mean, s=80, color=f"C{at}", marker="D", edgecolors="black", label=tool)
    axes.update_datalim([(0.5, 0.9), (2, 2)])  # so that each axis has labelled ticks
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else range(1, 10)
        axis.set_major_locator(ticker.LogLocator(subs=tuple(steps)))
        axis.set_major_formatter("{x:g}×")
        axis.set_minor_formatter(ticker.NullFormatter())
    axes.set_xlabel(f"Time of the whole process, over that of {tools[0]}")
    axes.set_ylabel(f"Cost, over that of {tools[0]}")
    axes.set_title("Lower left is better. Dots are cases; diamonds are geometric means.", size=10)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    # Without a salt and a date, the same results give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kinplace"}):
        canvas.savefig(path, metadata={"Date": None})
