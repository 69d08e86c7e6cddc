from morelike.estimators.lu.em import EM, SMOOTHING
from morelike.estimators.options import ScaleLength, Smoothing


class NaiveBayes(EM):
    """The baseline, and EM's first round: multinomial naive Bayes on the word counts of the labeled documents."""

    def __init__(self, *, smoothing: Smoothing = SMOOTHING, scale_length: ScaleLength = True) -> None:
        super().__init__(smoothing=smoothing, scale_length=scale_length, max_rounds=1)
