from pathlib import Path
from typing import get_args

from morelike.formats.column_names import VENDORS
from morelike.formats.export import WRITERS
from morelike.formats.options import Format


def test_every_format_and_column_name_is_documented():
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    assert [name for name in (*get_args(Format), *WRITERS) if f"`{name}`" not in page] == []
    assert [part for part, names in VENDORS.items() if f"| `{part}` | {', '.join(names)} |" not in page] == []
