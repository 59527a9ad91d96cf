"""The glossary gives each Chinese name as the lectures do, and points to where they give it."""

import re

from tests.visuals.test_lectures import LECTURES, sources

HAN = "[\u4e00-\u9fff]"


def chinese_names(text):
    text = re.sub("《.+?》", "", text)  # the title of a book is not a term
    return [word for word in re.findall(r"[\w-]+", text) if re.search(HAN, word)]


def glossary():
    """Rows of (term, Chinese names, file names of the lectures)."""
    text = "\n".join(sources(LECTURES[0].with_name("reference.ipynb"), "markdown"))
    rows = re.findall(r"^\| (.+) \| (.+) \| .+ \| (\[.+) \|$", text, re.MULTILINE)
    return [
        (term, chinese_names(names), re.findall(r"\((.+?)\)", links)) for term, names, links in rows
    ]


def test_each_chinese_name_is_given_once_in_the_lecture_that_the_glossary_names_first():
    given = [
        (name, path.name)
        for path in LECTURES
        for name in chinese_names("\n".join(sources(path, "markdown")))
    ]
    listed = [(name, lectures[0]) for _, names, lectures in glossary() for name in names]
    assert sorted(given) == sorted(listed)
    assert len(dict(given)) == len(given) > 0


def test_the_terms_are_in_alphabetical_order():
    terms = [term.lower() for term, _, _ in glossary()]
    assert terms == sorted(set(terms))


def test_the_reference_lists_every_algorithm_box_beside_its_lecture():
    text = "\n".join(sources(LECTURES[0].with_name("reference.ipynb"), "markdown"))
    listed = [
        (lecture, *entry)
        for lecture, row in re.findall(r"(?m)^\| \[\d+\]\((.+?)\) \| (.+) \|$", text)
        for entry in re.findall(r"\*\*([\d.]+)\*\* (.+?)(?:<br>|$)", row)
    ]
    boxes = [
        (path.name, *box)
        for path in LECTURES
        for box in re.findall(
            r"\*\*Algorithm ([\d.]+): (.+?)\*\*", "\n".join(sources(path, "markdown"))
        )
    ]
    assert listed == boxes != []
