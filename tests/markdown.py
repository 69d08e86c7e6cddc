"""Run a Markdown page's `sh` and `python` blocks as a reader would: in order, in one shell, stopping at a failure."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DEFAULT_SERVER = re.compile(r"(http://)?(localhost|127\.0\.0\.1):8000")
# Left alone, curl takes an error from the server for a success.
PREAMBLE = """set -euo pipefail\ncurl() { command curl --fail-with-body --noproxy '*' "$@"; }\n"""
SEPARATOR = "\x1e"


@dataclass(frozen=True)
class Step:
    code: str
    output: str
    shown: str | None  # the `text` or `json` block that follows it on the page


def run_page(page, folder, url=None, skip=None):
    """The steps of `page`, run in `folder` beside a copy of `examples`.

    `url` stands in for the default server. Shell lines that match the pattern `skip`, such as installs, are left out.
    """
    shutil.copytree(ROOT / "examples", folder / "examples")
    blocks = FENCED.findall((ROOT / page).read_text())
    steps = [
        (_as_shell(language, code, skip), following if its_language in ("text", "json") else None)
        for (language, code), (its_language, following) in zip(blocks, [*blocks[1:], ("", "")], strict=True)
        if language in ("sh", "python")
    ]
    script = PREAMBLE + "".join(f"{code}\nprintf '{SEPARATOR}'\n" for code, _ in steps)
    assert url or not DEFAULT_SERVER.search(script), "the page calls a server, so give its `url`"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MORELIKE_")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    environment["MORELIKE_DATA_DIR"] = str(folder / "data")
    command = ["bash", "-c", DEFAULT_SERVER.sub(url or "", script)]
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    *outputs, unfinished = done.stdout.split(SEPARATOR)
    assert done.returncode == 0, f"{steps[len(outputs)][0]}\n{unfinished}\n{done.stderr}"
    return [Step(code, output, shown) for (code, shown), output in zip(steps, outputs, strict=True)]


def _as_shell(language, code, skip):
    if language == "python":
        return shlex.join([sys.executable, "-c", code])
    return "\n".join(line for line in code.splitlines() if not (skip and re.search(skip, line)))
