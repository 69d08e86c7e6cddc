"""Our figures as lines, and the published ones as rings of the same colour."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.lecture.lu_tables import PUBLISHED_CURVE, Curve
from benchmarks.lecture.pu_tables import Table, published

SYSTEMS = {
    "Naive Bayes": "naive-bayes",
    "S-EM": "spy+em",
    "PEBL": "1-dnf+svm-i",
    "Roc-SVM": "rocchio+svm-is",
    "Biased SVM": "biased-svm",
}
COLOURS = ["#777777", "#0072b2", "#e69f00", "#009e73", "#cc3311"]


def plot(measured: Table, curve: Curve, path: Path) -> None:
    figure = Figure(figsize=(12, 4), layout="constrained")
    reuters, news, labels = figure.subplots(1, 3, sharey=True)
    for axes, name, title in ((reuters, "reuters", "Reuters"), (news, "20news", "20 Newsgroups")):
        for (system, column), colour in zip(SYSTEMS.items(), COLOURS, strict=True):
            _compare(axes, _series(measured, name, column), _series(published(), name, column), system, colour)
        axes.set(title=f"{title}: macro F1", xlabel="Share of the positives labeled (γ)")
    for n, method in enumerate(["Naive Bayes", "EM"]):
        ours, theirs = ({count: pair[n] for count, pair in points.items()} for points in (curve, PUBLISHED_CURVE))
        _compare(labels, ours, theirs, method, COLOURS[n])
    labels.set(title="20 Newsgroups: accuracy", xlabel="Labeled documents", xscale="log", ylim=(-0.02, 1))
    for axes in (reuters, news, labels):
        axes.plot([], [], "o", color="black", fillstyle="none", label="Published")
        axes.legend(loc="lower right", frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    figure.savefig(path, dpi=110)


def _series(table: Table, name: str, column: str) -> dict[float, float]:
    return {gamma: row[column] for (data, gamma), row in table.items() if data == name and column in row}


def _compare(axes: Axes, ours: dict[float, float], theirs: dict[float, float], label: str, colour: str) -> None:
    axes.plot(list(ours), list(ours.values()), ".-", color=colour, label=label)
    axes.plot(list(theirs), list(theirs.values()), "o", color=colour, fillstyle="none")
