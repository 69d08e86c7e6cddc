import shutil

import pytest

from tests.front.reference import PAGE, refreshed
from tests.front.samples import is_on_pollinators
from tests.markdown import ROOT, run_page

SETTING_UP = r"^(uvx?|pipx?|git|cd|docker|pytest|morelike (serve|worker)|python -m benchmarks)\b|\.ci/"


def test_the_reference_matches_the_code():
    page = PAGE.read_text()
    assert page == refreshed(page), "Run: python -m tests.front.reference"


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed, and the README's calls need it")
def test_the_readme_works_as_pasted(server, tmp_path):
    readme = (ROOT / "README.md").read_text().replace("uv run ", "").replace("Client()", f'Client("{server.url}")')
    (tmp_path / "README.md").write_text(readme)
    steps = run_page(tmp_path / "README.md", tmp_path, url=server.url, skip=SETTING_UP)
    for door in ("morelike find", "curl", "Client"):
        assert any(door in step.code and is_on_pollinators(step.output) for step in steps), door
