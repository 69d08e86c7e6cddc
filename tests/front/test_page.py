import json
import re

from playwright.sync_api import expect

from tests.front.samples import LABELED, PAPERS, csv_rows, is_on_pollinators, write_bookmarks, write_people
from tests.service.client import about, unique
from tests.service.pages import SENTENCE, held_page


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def begin(page, server, examples, pile=None):
    page.goto(server.url)
    page.locator("input[aria-label='Your examples']").set_input_files(examples)
    if pile:
        page.locator("input[aria-label='The pile to search']").set_input_files(pile)


def export(page, target):
    button(page, "Export").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    download.value.save_as(target)
    return csv_rows(target)


def test_from_upload_to_feedback_to_export(page, server, tmp_path):
    begin(page, server, PAPERS.with_name("liked.jsonl"), PAPERS)
    expect(page.get_by_text("Read 10 records as jsonl: 10 new.")).to_be_visible()
    button(page, "Find more like these").click()
    cards = page.locator(".card")
    expect(cards).to_have_count(20)
    titles = cards.locator("h2").all_inner_texts()
    assert is_on_pollinators(cards.first.inner_text())
    assert cards.first.locator("mark").count() > 0

    button(cards.first, "Not relevant").click()
    page.keyboard.type("jjy")
    expect(page.get_by_text("Ranked again with your 2 marks.")).to_be_visible()
    assert cards.locator("h2").all_inner_texts()[:4] == titles[:4]
    expect(button(cards.nth(2), "Relevant")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("slider").press("End")
    expect(page.locator(".headline")).to_have_text("159 of 159 are above the cut")
    rows = export(page, tmp_path / "list.csv")
    assert (rows[0]["title"], len(rows)) == (titles[2], 158)

    page.get_by_label("Filter by words").fill("orchards")
    button(page, "Filter by field").click()
    page.get_by_role("combobox", name="Field").select_option("year")
    page.get_by_label("Test").select_option(">=")
    page.get_by_label("Value").fill("2020")
    button(page, "Apply").click()
    expect(cards).to_have_count(1)
    page.reload()
    expect(cards).to_contain_text(["Fungicides"])

    cards.get_by_role("link", name="More like this").click()
    expect(page.get_by_text("Like “Fungicides")).to_be_visible()
    page.get_by_label("Describe what you are looking for").fill("lithium batteries")
    page.keyboard.press("Enter")
    expect(cards.first).to_contain_text("batteries")


def test_the_example_and_its_audit(page, server):
    page.goto(server.url)
    button(page, "Try an example").click()
    page.get_by_role("link", name="Check it with an audit").click()
    page.get_by_label("How many to judge").select_option("50")
    button(page, "Start the audit").click()
    for judged in range(20):
        expect(page.get_by_text(re.compile(f"^{judged} of 50 judged"))).to_be_visible()
        page.keyboard.press("y" if is_on_pollinators(page.locator(".card").inner_text()) else "n")
    expect(page.get_by_text("still unread")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_text("19 of 50 judged")).to_be_visible()

    page.get_by_role("link", name="Jobs").click()
    page.get_by_role("link", name="Train pollinators").first.click()
    page.get_by_role("link", name="Models").click()
    button(page, "Delete pollinators").click()
    button(page, "Delete").click()
    expect(page.get_by_role("link", name="pollinators")).to_have_count(0)


def test_one_folder_of_bookmarks(page, server, tmp_path):
    begin(page, server, write_bookmarks(tmp_path / "links.html"))
    page.get_by_label("Use as examples").select_option("folder=Recipes")
    button(page, "Find more like these").click()
    expect(page.locator(".card h2 a").first).to_have_attribute("href", re.compile("cooking-1"))


def test_dropped_links_get_their_pages_and_an_import_can_be_canceled(page, server):
    drop = """(zone, line) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([line], "comets.jsonl"));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    with held_page() as site, server.client() as api:
        page.goto(server.url)
        page.locator(".drop").first.evaluate(drop, json.dumps(site.link))
        button(page, "Download the missing pages").click()
        expect(page.get_by_text("Fetching…")).to_be_visible()
        button(page, "Cancel").click()
        button(page, "Try again").click()
        site.released.set()
        button(page, "Download the missing pages").click()
        expect(page.get_by_text("Read 1 record")).to_be_visible()
        assert SENTENCE in api.read("/collections/comets/documents/link")["text"]
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            button(page, "Remove").click()
        assert api.get("/collections/comets").status_code == 404


def test_a_table_is_offered_when_there_is_no_text(page, server, tmp_path):
    begin(page, server, write_people(tmp_path / "customers.csv", 40, 0), write_people(tmp_path / "new.csv", 20, 200))
    expect(button(page, "Read as a table")).to_have_count(2)
    button(page, "Read as a table").first.click()
    button(page, "Find more like these").click()
    expect(page.locator(".card h2").first).to_contain_text("buyer")


def test_classes(page, server):
    begin(page, server, LABELED, PAPERS)
    page.get_by_text("Sort into classes").click()
    button(page, "Sort the pile").click()
    page.get_by_role("radio", name="astronomy").click()
    expect(page.locator(".card .label").filter(has_not_text="astronomy")).to_have_count(0)
    expect(page.locator(".card .label").first).to_contain_text("astronomy")


def test_documents_stay_text(page, server):
    markup = "<img src=x onerror=alert(1)> <b>(bold"
    with server.client() as api:
        odd = {"id": "a/b?c#d", "title": markup, "text": markup, "url": "javascript:alert(1)", markup: markup}
        name = api.collection([odd, *about("space", 3)])
    response = page.goto(f"{server.url}/#/collections/{name}")
    assert "default-src 'none'" in response.headers["content-security-policy"]
    card = page.locator(".card").first
    button(card, "Details").click()
    expect(card.locator("dt", has_text=markup)).to_be_visible()
    expect(card.locator("h2")).to_have_text(markup)
    assert card.locator("img, b, a:not([href^='#'])").count() == 0


def test_a_missing_model_is_said_plainly(page, server):
    page.goto(f"{server.url}/#/models/{(name := unique('gone'))}")
    expect(page.locator(".empty")).to_contain_text(name)
    assert "404" in page.errors.pop()


def test_it_asks_for_a_key(page, deploy):
    with deploy("embedded") as guarded:
        key = guarded.run("keys", "create", "--read-only").stdout.strip()
        page.goto(f"{guarded.url}/#/models")
        for attempt, outcome in (("wrong", "not valid"), (key, "No models yet")):
            page.get_by_label("Key", exact=True).fill(attempt)
            button(page, "Continue").click()
            expect(page.get_by_text(outcome)).to_be_visible()
        expect(page.get_by_role("link", name="Add your files")).to_be_hidden()


def test_the_manual_has_an_example_for_every_call_and_needs_no_other_host(page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server.url}/docs")
    paths = page.request.get(f"{server.url}/openapi.json").json()["paths"]
    expect(page.locator(".call > pre", has_text="curl")).to_have_count(sum(map(len, paths.values())))
    assert all(url.startswith(server.url) for url in asked)
