"""The same work from two databases, or as preprint and paper, is one result."""

from morelike.duplicates.fingerprints import Fingerprints, fingerprint, fingerprint_rows
from morelike.duplicates.search import group, match

__all__ = ["Fingerprints", "fingerprint", "fingerprint_rows", "group", "match"]
