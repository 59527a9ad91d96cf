"""Tell a student what a check said, in no words that their own code could have made up.

Code that has seen a hidden input can put it into a result, a repr, an error or a forged message.
No search would find it there, since it can be disguised. So a message keeps only what is known
from elsewhere: the phrases of the checks, one line of the student's code, the name of a standard
error, and what the judge vouches for.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from gettext import NullTranslations
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests
from traitlets.config import Config

from course_svm.checks import _outcome
from course_svm.checks._full_width import mistyped
from course_svm.checks._outcome import LINE_OF_CODE, WITHHELD, Outcome
from course_svm.checks._wording import say
from course_svm.classroom._assignment.cells import Cells, is_editable
from course_svm.classroom._assignment.regions import Kind, SplitCell, parse
from course_svm.classroom._gradebook import first_release
from course_svm.locale import is_wide, language, translations

Phrase = tuple[str, ...]  # the fixed parts of a text, between which stand its blanks

MOST_PHRASES = 8  # in one message: code could also spell something by its choice of them
LONGEST_MESSAGE = 20_000
_ERRORS = {name for name, one in vars(builtins).items() if name[0].isupper() and callable(one)}
_ERRORS |= {"LinAlgError", "AxisError", "UFuncTypeError", "ShapeError", "SympifyError"}
_LINE_BLANKS = {"function": r"\S+", "number": r"\d+", "line": ".*"}
_NARROW_LETTER = r"[^\W\u2e80-\ua4cf]"  # the range holds the scripts that have no spaces
_WIDE_WORD = 3  # letters of a script without spaces, up to which they may be just one word
_COUNTS = range(112)  # enough to bring up each plural form of any language
_BLANK = re.compile(r"\{\w*(?:[!:][^{}]*)?\}|%[.\d]*[sdgfr]")  # for str.format and for %
# In these calls, the arguments at these places are words for the student.
_SPEAKING = {
    **dict.fromkeys(("Mistake", "misconception", "WrongAnswer", "NotAttempted"), slice(2)),
    **dict.fromkeys(("require", "array", "number", "truth", "integers", "parts"), slice(1, 2)),
    **dict.fromkeys(("equal", "choice", "proof"), slice(2, None)),
}
_SPEAKING_KEYWORDS = {
    "name",
    "hint",
    "message",
    "mistake",
    "goal",
    "wrong",
    "missed",
    "distractors",
}


def has_region(cell: NotebookNode, config: Config, *kinds: Kind) -> bool:
    return bool(_split(cell, config).regions(*kinds))


def _split(cell: NotebookNode, config: Config) -> SplitCell:
    names = "begin_test_delimeter", "end_test_delimeter"
    set_here = config.get("ClearHiddenTests", {})
    markers = (set_here.get(name, getattr(ClearHiddenTests, name).default_value) for name in names)
    return SplitCell(cell.source, *markers)


class Reteller:
    """For the cells of one graded notebook, which lies in `folder`."""

    def __init__(self, cells: Cells, folder: Path, config: Config) -> None:
        code = [cell for cell in cells if cell.cell_type == "code"]
        self._theirs = [cell.source for cell in code if is_editable(cell)]
        self._ours = [cell for cell in code if not is_editable(cell)]
        self._folder, self._config = folder, config

    def retold(self, outcome: Outcome, vouched: Mapping[str, str]) -> Outcome:
        """`vouched` has pieces of the message, and what the judge lets us show of each."""
        named = outcome.mistake
        if named:
            named = replace(
                named, name=self._kept(named.name), hint=self._kept(named.hint, vouched)
            )
        return Outcome(
            outcome.result,
            self._kept(outcome.message, self._own_line(outcome.message) | dict(vouched)),
            named if named and named.name else None,
            outcome.error if outcome.error in _ERRORS else "",
        )

    def _kept(self, text: str, vouched: Mapping[str, str] = {}) -> str:
        """The text with a gap for all that is not known, or nothing if none of it is."""
        if not text:
            return ""
        for piece, shown in vouched.items():
            text = shown.join(text.rsplit(piece, 1))
        text = text[-LONGEST_MESSAGE:]
        places = {place for piece in vouched.values() for place in _last(piece, text)}
        errors = [(f"{name}:",) for name in re.findall(r"(?m)^(\w+):", text) if name in _ERRORS]
        opening, used = {(text.partition("\n")[0],)} & self._known, 0
        for phrase in (*errors[:1], *opening, *self._phrases):
            if used < MOST_PHRASES and (new := _places(phrase, text) - places):
                places, used = places | new, used + 1
        for word in self._wide_words:
            if used < MOST_PHRASES and (new := _places_in_a_sentence(word, text, places)):
                places, used = places | new, used + 1
        masked = "".join(
            letter if k in places else _masked(letter) for k, letter in enumerate(text)
        )
        return re.sub(r"[\0\1\2]+", _gap, masked).strip() if places else ""

    def _own_line(self, message: str) -> dict[str, str]:
        """The line that the message quotes, if the student's notebook does have it."""
        form = re.escape(say(LINE_OF_CODE, **{name: f"_{name}_" for name in _LINE_BLANKS}))
        for name, blank in _LINE_BLANKS.items():
            form = form.replace(f"_{name}_", f"(?P<{name}>{blank})", 1)
        if not (quoted := re.search(form, message)):
            return {}
        function, number, line = quoted.group(*_LINE_BLANKS)
        for source in self._theirs:
            lines = [one.strip() for one in source.lstrip("\n").splitlines()]
            numbers = [str(k) for k, one in enumerate(lines, start=1) if one == line]
            if numbers and (function in ("<lambda>", "<module>") or f"def {function}(" in source):
                number = number if number in numbers else numbers[0]
                return {quoted[0]: say(LINE_OF_CODE, function=function, number=number, line=line)}
        return {}

    @cached_property
    def _known(self) -> set[Phrase]:
        """A hidden region's texts may be hidden inputs, so only its messages count."""
        known = set(_of_the_checks(language()))
        for cell in self._ours:
            split = _split(cell, self._config)
            shown = split.source(lambda one: "pass" if one.kind is Kind.HIDDEN else one.code)
            known |= _texts_in(shown) | _messages_in(cell.source)
            known |= {(f"`{name}`",) for name in re.findall(r"\b[^\W\d]\w*", shown)}
        for module in self._folder.glob("*.py"):  # a helper that came with the assignment
            if any(module.stem in cell.source for cell in self._ours):
                known |= _messages_in(module.read_text(encoding="utf-8", errors="replace"))
        for source in self._theirs:  # a slip that we can see for ourselves is no secret
            if (slip := mistyped(source.lstrip("\n"))) and slip.mistake:
                known |= {(slip.message,), (slip.mistake.hint,)}
        return known

    @cached_property
    def _phrases(self) -> list[Phrase]:
        """The longest first. A lone word may be chance, so it counts only as a first line."""
        return _longest_first(filter(_is_several_words, self._known))

    @cached_property
    def _wide_words(self) -> list[str]:
        """Chinese says "the result" in one word, so that also counts inside a known sentence."""
        lone = _longest_first(self._known.difference(self._phrases))
        return [word for word, *_ in lone if _wide_letters(word)]


def _longest_first(phrases: Iterable[Phrase]) -> list[Phrase]:
    return sorted(phrases, key=lambda phrase: (-len("".join(phrase)), phrase))


@lru_cache(100_000)
def _is_several_words(phrase: Phrase) -> bool:
    text = "".join(phrase)
    has_blanks = len(phrase) > 1  # beside which English would have a space
    is_long = _wide_letters(text) > (0 if has_blanks else _WIDE_WORD)
    return is_long or bool(re.search(r"\w\w\W* |`\w| \w\w", text))


def _wide_letters(text: str) -> int:
    return 0 if text.isascii() else sum(one.isalpha() and is_wide(one) for one in text)


def _last(piece: str, text: str) -> range:
    start = text.rfind(piece)
    return range(start, start + len(piece)) if start >= 0 else range(0)


def _places(phrase: Phrase, text: str) -> set[int]:
    """Where the parts of the phrase stand, if the text has them all, in order."""
    if not all(part in text for part in phrase):
        return set()
    places, end = set[int](), 0
    for part in filter(None, phrase):
        # A wide letter may begin or end a word, whatever stands beside it.
        is_first, is_last = part is phrase[0] and part[0].isalnum(), part is phrase[-1]
        before = f"(?<!{_NARROW_LETTER})" if is_first and not is_wide(part[0]) else ""
        after = f"(?!{_NARROW_LETTER})" if is_last and not is_wide(part[-1]) else ""
        if not (found := re.compile(before + re.escape(part) + after).search(text, end)):
            return set()
        places.update(range(found.start(), end := found.end()))
    return places


def _places_in_a_sentence(word: str, text: str, kept: set[int]) -> set[int]:
    """Where the word joins wide letters that are kept, and touches nothing that is not."""
    for found in re.finditer(re.escape(word), text) if word in text else ():
        places, edges = set(range(*found.span())), (found.start() - 1, found.end())
        beside = {k: text[k] for k in edges if k in range(len(text)) and not text[k].isspace()}
        if _wide_letters("".join(beside.values())) and kept >= {*beside} and not kept & places:
            return places
    return set()


def _masked(letter: str) -> str:
    return {" ": "\1", "\n": "\2"}.get(letter, "\0")


def _gap(masked: re.Match[str]) -> str:
    """All that is left of an unknown stretch: a mark, with a space or line break around it."""

    def space(run: str) -> str:
        return "\n" if "\2" in run else " " * bool(run)

    before, found, rest = masked[0].partition("\0")
    return space(before) + (WITHHELD + space(rest.rpartition("\0")[2]) if found else "")


@cache
def _of_the_checks(spoken: str) -> frozenset[Phrase]:
    """Those of `checks`, and of the part of the grader that may fail a test itself."""
    checks, running = Path(_outcome.__file__).parent, Path(__file__).parents[1] / "grading/_running"
    files = [*checks.rglob("*.py"), *running.glob("*.py")]
    trees = [_tree(file.read_text(encoding="utf-8")) for file in files]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Call):
            _translate(node, translations(spoken))
    return frozenset(_phrases_in(trees))


def _translate(call: ast.Call, catalogue: NullTranslations) -> None:
    """Put a marked message into the course's language, in which alone a student is told it."""
    match _name_of(call), call.args:
        case "say" | "phrase", [ast.Constant(str(english)), *_]:
            call.args[0] = ast.Constant(catalogue.gettext(english))
        case "say_count", [ast.Constant(str(one)), ast.Constant(str(many)), *_]:
            call.args[:2] = map(ast.Constant, {catalogue.ngettext(one, many, k) for k in _COUNTS})


def _name_of(call: ast.Call) -> str:
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


# The instructor's cells are the same for the whole class, so each is read once.


@lru_cache(1024)
def _texts_in(code: str) -> frozenset[Phrase]:
    return frozenset(_phrases_in([_tree(code)]))


@lru_cache(1024)
def _messages_in(code: str) -> frozenset[Phrase]:
    """The texts that stand where a message does, or are given to a variable that stands there."""
    nodes, said = list(ast.walk(_tree(code))), list[ast.AST]()
    kinds = re.findall(r"(\w+) = [\w.]*misconception\(", code)  # each is called with a hint
    speaking = dict.fromkeys(kinds, slice(1)) | _SPEAKING
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        said += call.args[speaking.get(_name_of(call), slice(0))]
        said += [one.value for one in call.keywords if one.arg in _SPEAKING_KEYWORDS]
    names = {one.id for one in said if isinstance(one, ast.Name)}
    for node in nodes:
        match node:
            case ast.Assign([target], value):
                said += _given_to(names, target, value)
            case ast.For(target, ast.List(rows) | ast.Tuple(rows)):
                said += [value for row in rows for value in _given_to(names, target, row)]
    return frozenset(_phrases_in(said))


def _given_to(names: set[str], target: ast.expr, value: ast.expr) -> list[ast.expr]:
    match target, value:
        case ast.Name(name), _ if name in names:
            return [value]
        case ast.Tuple(targets), ast.Tuple(values):
            pairs = zip(targets, values, strict=False)
            return [found for pair in pairs for found in _given_to(names, *pair)]
    return []


def _tree(code: str) -> ast.AST:
    with suppress(SyntaxError, ValueError):  # it may be in another language
        return parse(code)
    return ast.Pass()


def _phrases_in(nodes: Iterable[ast.AST]) -> Iterator[Phrase]:
    for node in nodes:
        match node:
            case ast.Constant(str(text)):
                yield (text.strip(),)
                if (said := first_release.wrong_answer(text)).mistake:  # "[Its name] A hint."
                    yield from ((said.mistake.name,), (said.mistake.hint,), (said.message,))
                yield tuple(_BLANK.split(text.strip()))
            case ast.JoinedStr(values):
                text = "".join(
                    str(v.value) if isinstance(v, ast.Constant) else "\0" for v in values
                )
                yield tuple(text.strip().split("\0"))
                yield from _phrases_in(one for one in values if not isinstance(one, ast.Constant))
            case ast.Expr(ast.Constant()):  # a docstring
                pass
            case _:
                yield from _phrases_in(ast.iter_child_nodes(node))
