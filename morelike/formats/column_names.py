"""What databases, reference managers and bookmark services call their columns."""

import re
import unicodedata
from collections.abc import Mapping

# For each part of a document and each common field, the names that it goes by, from the surest down.
Vocabulary = Mapping[str, tuple[str, ...]]

NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def vocabulary(**names: str) -> dict[str, tuple[str, ...]]:
    return {target: tuple(listed.split(", ")) for target, listed in names.items()}


def spelling(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", name).casefold())


ROW_PARTS = vocabulary(id="id", label="label")
TEXT_PARTS = vocabulary(
    id="id, document id, doc id, record id, key",
    title="title, document title, article title, primary title, item title, paper title, TI, T1, headline, "
    "display name, Titel, titre, título, titolo, 标题, 题名, タイトル, subject, name",
    text="text, abstract, abstract note, notes abstract, abstract text, AB, N2, full text, body, content, summary, "
    "description, excerpt, selection, message, Zusammenfassung, résumé, resumen, resumo, texte, texto, 摘要, 正文",
    url="url, link, href, uri, article url, document url, primary location landing page url, Embase link, "
    "PDF link, DOI link, UR",
    label="label",
)
COMMON_FIELDS = vocabulary(
    authors="authors, author, author names, author(s), first authors, authorships author display name, creator, AU",
    editors="editors, editor",
    year="year, publication year, year published, pub year, PY",
    date="date, publication date, date of publication, pub date, published",
    venue="venue, journal, source title, publication title, journal name, journal/book, journal title, publication, "
    "secondary title, book title, primary location source display name, SO",
    volume="volume",
    issue="issue",
    pages="pages",
    publisher="publisher",
    doi="doi, item DOI, DI",
    pmid="pmid, PubMed ID, Medline PMID, ids pmid",
    arxiv="arxiv, arXiv ID",
    keywords="keywords, author keywords, keywords display name, index keywords",
    tags="tags, manual tags",
    folder="folder, folders",
    added="added, time added, date added, timestamp, created, saved at",
)
VENDORS = {**TEXT_PARTS, **COMMON_FIELDS}
