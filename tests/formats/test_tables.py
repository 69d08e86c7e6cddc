import json
import math

import pytest

from morelike.errors import InvalidInput
from morelike.formats import document_from_json
from morelike.limits import Limits
from tests.formats.files import Shelf, as_csv, as_jsonl, as_parquet, as_xlsx, load, read, titles


def test_a_table_without_title_or_text_is_refused_by_its_columns():
    for content in (
        "age,city\n31,Bonn\n",
        as_xlsx([["age", "city"], [31, "Bonn"]]),
        as_parquet([{"age": 1, "city": 2}]),
    ):
        with pytest.raises(InvalidInput, match=r"'age', 'city'.*kind=table"):
            load(content, "people.csv")


@pytest.mark.parametrize("content", ["", "title,abstract\n", "title,abstract,year\n,,2020\n", "[]"])
def test_a_file_without_documents_is_an_error(content):
    with pytest.raises(InvalidInput) as refusal:
        load(content, "empty.csv")
    assert refusal.value.code == "no_documents"


def test_columns_can_be_named():
    options = {"id_column": "nr", "title_column": "Betreff", "text_column": "inhalt", "label_column": "art"}
    [mail], report = load("Nr;Betreff;Inhalt;Art;Title\n7;Hallo;Wie geht es;privat;Dr\n", **options)
    assert (mail.id, mail.title, mail.text, mail.label) == ("7", "Hallo", "Wie geht es", "privat")
    assert (mail.fields, report.columns["text"]) == ({"Title": "Dr"}, "Inhalt")
    with pytest.raises(InvalidInput, match="no column 'body'"):
        load("title,text\na,b\n", text_column="body")


def test_a_damaged_row_costs_only_itself():
    documents, report = load('title,text\nOne,a\n"Two,b,c\nThree,c\nFour,d,e\nFive,"e\nf"\n')
    assert (titles(documents), report.failed) == (["One", "Three", "Five"], 2)


def test_a_damaged_json_record_costs_only_itself():
    for content in (
        '{"title": "One"}\n{"title": "Two\n{"title": "Three"}\n',
        '[{"title": "One"}, {"title": Two}, {"title": "Three"}]',
    ):
        documents, report = load(content)
        assert (titles(documents), [problem.record for problem in report.problems]) == (["One", "Three"], [2])


def test_a_caption_between_rows_is_no_record():
    documents, report = load("id,title,text\n1,One,a\nrecords not yet screened\n2,Two,b\n")
    assert (titles(documents), report.received) == (["One", "Two"], 2)
    assert "records not yet screened" in report.warnings[0]


def test_a_workbook_is_read_from_the_sheets_that_hold_the_table():
    header = ["Title", "Abstract"]
    documents, report = load(as_xlsx([["Read me"], ["Some notes"]], [header, ["One", "a"]], [header, ["Two", "b"]]))
    assert titles(documents) == ["One", "Two"]
    assert "'Sheet1'" in report.warnings[0]


def test_rows_of_numbers_agree_in_every_format():
    records = [
        {"id": 1, "income": 1234.5, "zip": "01067", "kids": 2, "owner": True},
        {"id": 2, "income": None, "zip": "04109", "kids": 0, "owner": False},
    ]
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    german = "ID;income;zip;kids;owner\n1;1.234,50;01067;2;TRUE\n2;NA;04109;0;FALSE\n"
    expected = read(json.dumps(records), kind="table")
    assert expected[0].fields == {"income": 1234.5, "zip": "01067", "kids": 2, "owner": True}
    for content in (as_csv(rows), german, as_xlsx(rows), as_parquet(records)):
        assert read(content, kind="table") == expected


def test_what_postgres_refuses_is_cleaned_everywhere():
    record = {"title": "a\0b", "text": "\ud800 ﬁne", "fields": {"x": math.nan, "k\0": ["\0ﬂat", 10**30]}}
    [document] = read(as_jsonl([record]))
    assert (document.title, document.text) == ("ab", "\ufffd fine")
    assert document.fields == {"x": None, "k": ["flat", str(10**30)]}


def test_the_encoding_is_detected_and_can_be_set():
    assert titles(read("title,abstract\r\nNaïve Bayes,A classifier\r\n".encode("cp1252"))) == ["Naïve Bayes"]
    assert titles(read("title\nÑ\n".encode("cp437"), "a.csv", encoding="cp437")) == ["Ñ"]


def test_a_known_id_is_overwritten_only_on_request():
    shelf = Shelf()
    old, new = ({"a.jsonl": as_jsonl([{"id": "1", "title": title}])} for title in ("Old", "New"))
    shelf.add(old)
    assert "upsert" in shelf.add(new).warnings[0]
    assert shelf.add(new).duplicates == shelf.add(old).duplicates == 1
    assert titles(shelf.values()) == ["Old", "New"]
    assert (shelf.add(new, upsert=True).updated, shelf["1"].title) == (1, "New")


@pytest.mark.parametrize("upsert", [False, True])
def test_chapters_that_share_a_doi_are_all_stored(upsert):
    documents, _ = load("title,doi\nOne,10.1000/book\nTwo,10.1000/book\n", upsert=upsert)
    assert titles(documents) == ["One", "Two"]


def test_a_last_row_of_totals_is_skipped():
    documents, report = load("name,sum\nTotal,１２\nBo,2.5-\nTotal,9.5\n,\n", kind="table")
    assert ([row.fields["sum"] for row in documents], report.skipped) == ([12, -2.5], 1)


def test_a_single_document_without_content_is_told_what_it_needs():
    with pytest.raises(InvalidInput, match="needs a title, a text or a url"):
        document_from_json({"year": 2020}, "text", Limits())


@pytest.mark.parametrize("cell", ["Bees, wasps; ants", '"Bees, wasps; ants"'])
def test_a_lone_column_keeps_its_commas_with_or_without_quotes(cell):
    assert titles(read(f"Title\n{cell}\nRates rise\nOne, two\n", "a.csv")) == [
        "Bees, wasps; ants",
        "Rates rise",
        "One, two",
    ]


def test_a_column_named_for_a_table_leaves_prose_alone():
    assert titles(read("Bees\n\nThey visit clover, mostly in June.\n", "a.txt", text_column="post")) == ["Bees"]
    assert read("post\nBees\n", "a.txt", text_column="post")[0].text == "Bees"
