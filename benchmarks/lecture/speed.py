"""Time `BiasedSVM` against the search as published: `LinearSVC` at each of the 620 points of the paper's grid."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from benchmarks.lecture.common import print_table
from benchmarks.lecture.pu_tables import protocol
from benchmarks.peers import WORDS, matrices
from morelike import BiasedSVM, pu_scorer

GRID = list(product(np.linspace(0.01, 0.61, 31), range(10, 201, 10)))  # C-, and C+ / C-


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    f1: float


def time_biased_svm(data: Path, task_count: int = 4) -> tuple[Run, Run]:
    """Ours and the grid's, as means over the first newsgroup tasks at γ = 0.3. A task takes about half a minute."""
    figures = []
    for task in islice(protocol(data, "20news", 0.3), task_count):
        train, example, test = matrices(task, WORDS)
        figures.append([_run(fit, train, example >= 0, test, task.truth) for fit in (BiasedSVM().fit, _whole_grid)])
    ours, grid = np.mean(figures, axis=0).tolist()
    return Run(*ours), Run(*grid)


def compare_searches(data: Path) -> None:
    runs = zip(["BiasedSVM", "The whole grid"], time_biased_svm(data), strict=True)
    print_table(["Search", "CPU seconds", "F1"], ([name, run.cpu_seconds, run.f1] for name, run in runs))


def _run(fit: Callable[..., Any], train: Any, positive: np.ndarray, test: Any, truth: np.ndarray) -> list[float]:
    start = time.process_time()
    model = fit(train, positive)
    return [time.process_time() - start, f1_score(truth, model.predict(test))]


def _whole_grid(X: Any, y: np.ndarray) -> LinearSVC:
    X_fit, X_held, y_fit, y_held = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    svms = (LinearSVC(C=c, class_weight={0: 1, 1: j}, loss="hinge", random_state=0) for c, j in GRID)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return max(svms, key=lambda svm: pu_scorer(svm.fit(X_fit, y_fit), X_held, y_held)).fit(X, y)
