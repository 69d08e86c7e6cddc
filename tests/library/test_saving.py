import numpy as np
import pytest

from morelike import saving
from morelike.errors import NewerFormat
from morelike.ranking import Ranking

SAVED = b"".join(saving.dump(Ranking(np.array([7, 3]), np.float32([1, 0]))))


def test_what_is_saved_comes_back():
    ranking = saving.parse(SAVED, Ranking)
    assert (ranking.keys.tolist(), ranking.scores.tolist(), ranking.probabilities) == ([7, 3], [1, 0], None)


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(NewerFormat, match="Ranking has format 9"):
        saving.parse(SAVED.replace(b'"version":1', b'"version":9'), Ranking)


def test_saved_bytes_cannot_name_another_packages_class():
    ours = b"morelike.ranking:Ranking"
    with pytest.raises(TypeError, match="not one of morelike's own"):
        saving.parse(SAVED.replace(ours, b"collections:OrderedDict".ljust(len(ours))), Ranking)
