"""The web page and the API's manual: static files, which call the public API like any other client."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.staticfiles import StaticFiles

WEB = Path(__file__).parent.parent / "web"
EXAMPLES = WEB.parent.parent / "examples"
PAGES = {"/": "index.html", "/docs": "docs.html"}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The files' names carry no version, so after an upgrade a browser must not mix old modules with new.
HEADERS = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer", "Cache-Control": "no-cache"}


class GuardedFiles(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers.update(HEADERS)
        return response


def install(api: FastAPI) -> None:
    files = GuardedFiles(directory=WEB)

    async def page(request: Request) -> Response:
        return await files.get_response(PAGES[request.scope["path"]], request.scope)

    for path in PAGES:
        api.add_api_route(path, page, include_in_schema=False)
    api.mount("/static", files)
    api.mount("/examples", GuardedFiles(directory=EXAMPLES))
