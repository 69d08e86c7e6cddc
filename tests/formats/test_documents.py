import gzip

import pytest

from morelike.errors import InvalidInput
from morelike.formats import sources_at
from tests.formats.files import as_pdf, as_zip, load, read, titles, web_page
from tests.formats.samples import PAPERS, SECOND, TITLE

PAPER = [(9, "Journal of Ice, doi:10.1000/tails"), (20, "Comet tails"), (20, "revisited"), (10, "Dust trails behind.")]


def test_a_pdf_is_titled_by_its_largest_lines_when_its_stated_title_is_junk():
    [paper] = read(as_pdf(PAPER, "Microsoft Word - draft3.doc"), "a/paper.pdf")
    assert (paper.id, paper.title, paper.fields) == ("a/paper.pdf", "Comet tails revisited", {"doi": "10.1000/tails"})
    assert paper.text.endswith("revisited\nDust trails behind.")
    assert titles(read(as_pdf(PAPER, "Comet Tails"))) == ["Comet Tails"]


@pytest.mark.parametrize(("content", "cause"), [(as_pdf([]), "OCR"), (b"%PDF-1.4\nand no more", "damaged")])
def test_a_pdf_without_text_is_refused_with_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load(content, "a.pdf")


def test_a_web_page_gives_its_main_text():
    text = "Comets have long tails of dust, which point away from the Sun. " * 6
    [page] = read(web_page("Comets", text), "page.html")
    assert (page.title, page.text) == ("Comets", text.strip())


def test_markdown_loses_its_markup_and_keeps_its_front_matter():
    [note] = read("---\ntags: [ice, dust]\n---\n# Comets\n\nA **long** [tail](http://x.org) ![](a.png)\n", "a.md")
    assert (note.title, note.text, note.fields) == ("Comets", "A long tail", {"tags": ["ice", "dust"]})


@pytest.mark.parametrize(
    ("content", "title", "text"),
    [
        ("Comets\n\nThey have tails, mostly.\n", "Comets", "They have tails, mostly."),
        ("They have tails, mostly,\nand heads, too, often.", "", "They have tails, mostly,\nand heads, too, often."),
        ("\tIndented.\n\tAgain.", "", "Indented.\n\tAgain."),
    ],
)
def test_plain_text_is_one_document(content, title, text):
    [note] = read(content, "note.txt")
    assert (note.id, note.title, note.text) == ("note.txt", title, text)


def test_archives_are_unpacked_and_every_file_is_accounted_for():
    files = {
        "papers.ris.gz": gzip.compress(PAPERS["ris"].encode()),
        "inner.zip": as_zip({"notes/a.md": "# Note\n\nText"}),
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9,
        "broken.pdf": b"%PDF-1.4",
        "__MACOSX/._a": b"\0",
    }
    documents, report = load(as_zip(files), "all.zip")
    assert titles(documents) == [TITLE, SECOND, "Note"]
    assert (report.skipped, report.failed) == (1, 1)
    assert [problem.file for problem in report.problems] == ["photo.png", "broken.pdf"]


def test_a_folder_is_read_without_its_hidden_files(tmp_path):
    for name in ("b/two.txt", "one.txt", ".git/config", "~$lock.xlsx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    assert [source.name for source in sources_at(tmp_path)] == ["b/two.txt", "one.txt"]
