"""Notice examples that come from another source than the corpus."""

from morelike.lesson import Lesson


def is_foreign(lesson: Lesson) -> bool:
    return not lesson.index.copies_of(lesson.examples.prints).any()
