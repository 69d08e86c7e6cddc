import sys
from pathlib import Path

import numpy as np
import pytest

from morelike.errors import InvalidInput
from morelike.features.embeddings import EXTRA_MODULES, embed_texts

hub, *_ = map(pytest.importorskip, EXTRA_MODULES)

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["How to fix a flat bicycle tyre", "Repairing a bike puncture", "How to fix a flat sponge cake", ""]


def test_meaning_counts_for_more_than_shared_words():
    tyre, puncture, cake, _ = vectors = embed_texts(MODEL, TEXTS)
    assert tyre @ puncture > tyre @ cake
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_vector_does_not_depend_on_the_other_texts():
    assert np.array_equal(embed_texts(MODEL, TEXTS)[1], embed_texts(MODEL, TEXTS[1:2])[0])


def test_only_the_opening_of_a_long_text_is_read():
    first, second = embed_texts(MODEL, ["word " * 200 + "end", "word " * 200_000])
    assert np.array_equal(first, second)


def test_no_texts_give_no_rows_of_the_right_width():
    assert embed_texts(MODEL, []).shape == (0, 384)


def test_a_folder_gives_the_same_vectors_as_the_name():
    by_name = embed_texts(MODEL, TEXTS)
    folder = Path(hub.hf_hub_download(MODEL, "tokenizer.json", local_files_only=True)).parent
    assert np.array_equal(embed_texts(str(folder), TEXTS), by_name)


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(InvalidInput, match=r"has no tokenizer\.json"):
        embed_texts(str(tmp_path), TEXTS)


def test_a_damaged_model_is_named(tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("half a download")
    with pytest.raises(InvalidInput, match="cannot be read"):
        embed_texts(str(tmp_path), TEXTS)


def test_a_mistyped_folder_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="is not a folder"):
        embed_texts(str(tmp_path / "typo"), TEXTS)


def test_without_the_extra_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InvalidInput, match=r"morelike\[semantic\]"):
        embed_texts(str(tmp_path), TEXTS)
