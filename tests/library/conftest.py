from types import SimpleNamespace

import numpy as np
import pytest

from tests.library.made_up import Language, index_of


@pytest.fixture(scope="session")
def made_up():
    """960 documents on eight subjects in turn, and their index."""
    language, subjects = Language(), np.arange(960) % 8
    documents = language.documents(subjects)
    return SimpleNamespace(language=language, subjects=subjects, documents=documents, index=index_of(documents))
