"""A plain HTTP client for tests, and made-up documents on a few topics."""

import json
import random
import uuid

import httpx

TOPICS = {
    "space": "orbit rocket planet telescope galaxy lunar comet astronaut satellite launch nebula gravity",
    "cooking": "recipe oven garlic butter flour simmer sauce roast pepper dough onion bake",
    "football": "goal striker league referee penalty midfield stadium coach tackle keeper match trophy",
}
FILLER = [
    f"{first}{second}" for first in ("ka", "lo", "mi", "su", "te", "vo") for second in ("ran", "bel", "dos", "nik")
]


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:10]}"


def about(topic, count, start=0):
    """Ids run from `{topic}-{start}`, and the same id always has the same content."""

    def document(number):
        draw = random.Random(f"{topic}{number}")
        words = draw.choices(TOPICS[topic].split(), k=14) + draw.choices(FILLER, k=14)
        draw.shuffle(words)
        title = f"{' '.join(words[:4])} {number}"
        return {"id": f"{topic}-{number}", "title": title, "text": " ".join(words[4:]), "year": 2000 + number % 20}

    return [document(number) for number in range(start, start + count)]


def mixed(count, start=0):
    return [document for topic in TOPICS for document in about(topic, count, start)]


def as_lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents).encode()


def ids(items):
    return [item["id"] for item in items]


def problem(response, status, code):
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


class Api(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # The servers speak plain HTTP, and loading certificates is slow.
        super().__init__(base_url=f"{url}/v1", headers=headers, timeout=90, trust_env=False, verify=False)
        self.root = url

    def ok(self, method, path, **request):
        response = self.request(method, path, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def read(self, path, **params):
        return self.ok("GET", path, params=params)

    def all(self, path, limit=1000, **params):
        page = self.read(path, limit=limit, **params)
        items = page["items"]
        while page["next_cursor"]:
            page = self.read(path, limit=limit, **params | {"cursor": page["next_cursor"]})
            items += page["items"]
        return items

    def finish(self, job, status="succeeded"):
        job = self.read(f"/jobs/{job['id']}", wait=60)
        assert job["status"] == status, job
        return job

    def send_import(self, name, documents, **params):
        return self.ok("POST", f"/collections/{name}/imports", content=as_lines(documents), params=params)

    def add(self, name, documents, **params):
        """The import's report."""
        return self.finish(self.send_import(name, documents, **params))["result"]

    def collection(self, documents, **params):
        name = unique("collection")
        self.add(name, documents, **params)
        return name

    def model(self, **spec):
        name = spec.setdefault("name", unique("model"))
        self.finish(self.ok("POST", "/models", json=spec))
        return name

    def search(self, examples=12, each=40):
        """A model that looks for space among all the topics: its name, its corpus and its positives."""
        corpus, liked = self.collection(mixed(each)), self.collection(about("space", examples, start=1000))
        return self.model(positives=[liked], corpus=[corpus]), corpus, liked

    def results(self, model, **params):
        return self.all(f"/models/{model}/results", **params)

    def mark(self, model, collection, verdicts, **params):
        items = [{"collection": collection, "id": each, "relevant": said} for each, said in verdicts.items()]
        return self.ok("POST", f"/models/{model}/feedback", json={"items": items}, params=params)

    def export(self, path, **params):
        response = self.get(f"{path}/export", params=params)
        assert response.is_success, response.text
        return [json.loads(line) for line in response.text.splitlines()]
