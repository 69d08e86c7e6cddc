import shutil

import pytest

from tests.front.reference import PAGE, refreshed
from tests.front.samples import is_on_pollinators
from tests.markdown import run_page


def test_the_reference_matches_the_code():
    page = PAGE.read_text()
    assert page == refreshed(page), "Run: python -m tests.front.reference"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed, and the README's calls need it")
def test_the_readme_works_as_pasted(server, tmp_path):
    steps = run_page("README.md", tmp_path, url=server.url, skip=r"uv |pip |git |^cd |docker|morelike serve|\.ci/")
    for door in ("morelike find", "curl", "Client"):
        assert any(door in step.code and is_on_pollinators(step.output) for step in steps), door
