import jsonschema_rs
import pytest

from app.api.application import create_app
from app.backend import Backend
from app.settings import Settings


@pytest.fixture(scope="module")
def openapi(tmp_path_factory):
    backend = Backend(Settings(data_dir=tmp_path_factory.mktemp("data"), database_url=None))
    yield create_app(backend).openapi()
    backend.database.engine.dispose()


def operations(openapi):
    return [operation for path in openapi["paths"].values() for operation in path.values()]


def test_every_call_has_a_summary_and_examples(openapi):
    for operation in operations(openapi):
        name, [success] = operation["operationId"], [each for each in operation["responses"] if each.startswith("2")]
        assert operation["summary"] != name.replace("_", " ").title()
        for part in (operation["responses"][success], operation.get("requestBody", {})):
            assert "content" not in part or any(map(examples_of, part["content"].values())), name
        assert all(examples_of(each) for each in operation.get("parameters", []) if each["in"] == "path"), name


def test_the_examples_fit_their_schemas(openapi):
    parts = [
        part for each in operations(openapi) for part in (*each["responses"].values(), each.get("requestBody", {}))
    ]
    bodies = [part["content"]["application/json"] for part in parts if "application/json" in part.get("content", {})]
    assert len(bodies) > 25
    for body in bodies:
        for example in examples_of(body):
            jsonschema_rs.validate(body["schema"] | {"components": openapi["components"]}, example)


def test_every_error_is_documented_as_a_problem(openapi):
    for operation in operations(openapi):
        errors = [answer for status, answer in operation["responses"].items() if not status.startswith("2")]
        assert all(list(answer["content"]) == ["application/problem+json"] for answer in errors)
    assert "Problem" in openapi["components"]["schemas"]


def examples_of(part):
    return [part["example"]] if "example" in part else part.get("schema", {}).get("examples", [])
