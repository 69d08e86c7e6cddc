"""Databases end abstracts in a copyright notice. It tells where a record came from, and nothing of its subject."""

import re

FOOTER_CHARS = 400
NOTICE = re.compile(
    r"(?:\(Psyc\w+ Database Record|\[ABSTRACT FROM|©|(?:Crown )?Copyright (?=[©(\d:]|of )"
    r"|\([Cc]\) ?(?:19|20)\d\d|Published by Elsevier|This article is protected by copyright)"
)


def without_footer(text: str) -> str:
    """The pattern is tried on few texts, because it costs more than their tokens do."""
    end = text[-FOOTER_CHARS:]
    if "©" in end or "Copyright" in end or "Elsevier" in end or ("(" in end and "(c)" in end.lower()):
        notice = NOTICE.search(text, max(len(text) - FOOTER_CHARS, len(text) // 4))
        return text[: notice.start()] if notice else text
    return text
