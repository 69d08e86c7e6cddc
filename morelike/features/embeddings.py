"""Sentence embeddings from an ONNX model, for the `morelike[semantic]` extra."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from morelike.errors import InvalidInput
from morelike.parallel import thread_count

EXTRA_MODULES = ("huggingface_hub", "onnxruntime", "tokenizers")
# Fastest first.
NETWORK_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 128
# Spares the tokeniser the pages that truncation would drop anyway.
MAX_CHARACTERS = 32 * MAX_TOKENS


def embed_texts(model: str, texts: Sequence[str]) -> np.ndarray:
    """One unit-length float32 row for the opening of each text.

    `model` is a folder or a name on the Hugging Face hub, holding `tokenizer.json` and an ONNX network.
    """
    embed = _load(model)
    vectors = np.empty((len(texts), len(embed(""))), np.float32)
    # A quantised network scales its numbers to fit the whole batch, so a text's vector would depend on its
    # neighbours. One text a run is exact, needs no padding, and on a CPU is about as fast.
    with ThreadPoolExecutor(thread_count()) as pool:
        for row, vector in enumerate(pool.map(embed, texts)):
            vectors[row] = vector
    return vectors


@lru_cache(maxsize=2)
def _load(model: str) -> Callable[[str], np.ndarray]:
    if not all(map(find_spec, EXTRA_MODULES)):
        raise InvalidInput("missing_extra", "Embeddings need an extra: pip install 'morelike[semantic]'.")
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Tokenizer, Truncation

    tokenizer_file, network_file = _locate(model, ["tokenizer.json"]), _locate(model, NETWORK_FILES)
    options = SessionOptions()
    options.intra_op_num_threads = 1
    try:
        tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        session = InferenceSession(network_file, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InvalidInput("bad_embedding_model", f"The embedding model {model!r} cannot be read: {error}") from error
    wanted = {each.name for each in session.get_inputs()}

    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text[:MAX_CHARACTERS], padding=None, truncation=Truncation(MAX_TOKENS)).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {name: value for name, value in inputs.items() if name in wanted})[0]
        pooled = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return np.asarray(pooled / np.linalg.norm(pooled))

    return embed


def _locate(model: str, names: Sequence[str]) -> str:
    """The first of these files that the model has.

    A downloaded file is never refreshed, because vectors that were stored must stay comparable with new ones.
    """
    from huggingface_hub import hf_hub_download

    folder = Path(model).expanduser()
    if folder.is_dir():
        if path := next((folder / name for name in names if (folder / name).is_file()), None):
            return str(path)
        raise InvalidInput("unknown_embedding_model", f"The folder {model!r} has no {' or '.join(names)}.")
    failures = []
    for downloaded_only in (True, False):
        for name in names:
            try:
                return hf_hub_download(model, name, local_files_only=downloaded_only)
            except (OSError, ValueError) as error:
                failures.append(error)
    raise InvalidInput(
        "unknown_embedding_model",
        f"{model!r} is not a folder, and the Hugging Face hub gave no {' or '.join(names)} for it. Check the name and "
        "the connection. The model must have been exported to ONNX, as Xenova/all-MiniLM-L6-v2 has.",
    ) from failures[-1]
