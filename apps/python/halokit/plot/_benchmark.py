"""halokit's lead over its peers."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from ._files import File, Record, read

COLOURS = {"faster": "#0072b2", "level within the spread": "#777777", "slower": "#d55e00"}


def _verdict(result: Record) -> str:
    if abs(result["ratio"] - 1) <= result.get("spread", 0):
        return "level within the spread"
    return "faster" if result["ratio"] > 1 else "slower"


def _draw(axes: Axes, document: Record, cases: list[str]) -> None:
    for result in document["results"]:
        row, ratio, peers = cases.index(result["case"]), result["ratio"], result["peers"]
        hatch = None if result["agree"] else "xx"
        axes.barh(row, ratio - 1, left=1, color=COLOURS[_verdict(result)], hatch=hatch)
        peer = min(peers, key=peers.get).partition(",")[0]
        label = f"{ratio:.3g}x {peer}{'' if result['agree'] else ', which disagrees'}"
        axes.annotate(label, (max(ratio, 1), row), (3, 0), textcoords="offset points", va="center", fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="times as fast as the fastest peer")
    cores = "" if document.get("device") == "cuda" else f", {document['cores']} cores"
    axes.set_title(document["machine"] + cores, fontsize=10)
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1, 3)), major_formatter=FormatStrFormatter("%g"), minor_locator=NullLocator()
    )


def benchmark(*files: File) -> Figure:
    """A bar for each case with a peer in the JSON files of `apps/bench/compare.py`, and a panel for each file."""
    if not files:
        raise ValueError("there are no files of results")
    documents = [read(file, "machine", "a comparison") for file in files]
    documents = [{**one, "results": [result for result in one["results"] if result["peers"]]} for one in documents]
    results = [result for document in documents for result in document["results"]]
    cases = list(dict.fromkeys(result["case"] for result in results))
    figure = Figure(figsize=(2 + 4.5 * len(files), 1.5 + 0.24 * len(cases)), layout="constrained")
    panels = figure.subplots(1, len(files), sharex=True, sharey=True, squeeze=False)[0]
    for axes, document in zip(panels, documents, strict=True):
        _draw(axes, document, cases)
    ratios = [1, *(result["ratio"] for result in results)]
    panels[0].set_yticks(range(len(cases)), cases, fontsize=8)
    panels[0].set(ylim=(len(cases) - 0.4, -0.6), xlim=(min(ratios) / 1.2, 3 * max(ratios) ** 1.4))
    verdicts = {_verdict(result) for result in results}
    keys = [Patch(color=colour, label=verdict) for verdict, colour in COLOURS.items() if verdict in verdicts]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(COLOURS))
    return figure
