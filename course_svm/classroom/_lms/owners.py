"""Whose a downloaded file is. A file whose owner is in doubt is listed, and never filed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from unicodedata import normalize

from course_svm.classroom._gradebook.students import Person
from course_svm.classroom._lms.identity import names_agree, words
from course_svm.classroom._lms.systems import Lms

_FILLER = words(
    "hw homework assignment ps pset problem set week lab ex exercise q question part my final "
    "late new fixed revised copy of v version submission solution solutions answer answers "
    "notebook ipynb proof photo figure fig data code page p scan img image exam "
    "作业 副本 最终版 第一二三四五六七八九十次"
)
_MAX_WORDS_IN_NAME = 6
_SHORTEST_DISTINCT_ID = 5


class Unplaced(Exception):
    """Why a file is given to nobody."""


class Roll:
    """The enrolled students, ready to be looked up."""

    def __init__(self, students: list[Person], titles: Iterable[str] = ()) -> None:
        """`titles` are what anyone may call a file, such as the name of the assignment."""
        self._by_id = {_folded(student.id): student for student in students}
        self._id_lengths = set(map(len, self._by_id))
        self._by_key: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], set[Person]] = defaultdict(set)
        for student in students:
            # Moodle's "Participant 11" is 11 in a file's name.
            key = re.sub(r"^(?:\w+ |[^\W\x00-\x7f]+)(?=\d+$)", "", student.lms_user_id)
            self._by_key[key.casefold()].append(student)
            self._by_name[tuple(sorted(words(student.name)))].add(student)
        self._name_words = {word for name in self._by_name for word in name}
        self._harmless = {*_FILLER, *words(" ".join(titles))}
        self._title = ""

    def owner(self, lms: Lms, fields: dict[str, str]) -> str:
        """The id of the student whom an LMS names by these fields."""
        key, name = fields["key"], fields.get("name", "")
        if not lms.needs_roster:
            return self._by_id.get(_folded(key), Person(key)).id
        if lms.key_follows_title:
            has_title = key.startswith(self._title)
            found = self._with_username(key.removeprefix(self._title)) if has_title else []
        else:
            found = self._with_number(key, name)
        student = _only(found, lms.unknown_key.format(key=key))
        if lms.not_their_name and not _is_called(lms, student, name):
            called = student.name or student.id
            raise Unplaced(lms.not_their_name.format(name=name, key=key, student=called))
        return student.id

    def learn_title(self, keys: set[str], usernames: dict[str, str]) -> None:
        """Find where the title ends in Blackboard's "<title>_<username>", as both may hold "_".

        `usernames` are those that the receipts state. Without any, it is the cut that gives most
        usernames on the roster, and the earliest of those.
        """
        stated = [key[: -len(user)] for key, user in usernames.items() if key.endswith(f"_{user}")]
        cuts = [(key, cut.end()) for key in keys for cut in re.finditer("_", key)]
        titles = Counter(stated or (key[:at] for key, at in cuts if self._with_username(key[at:])))
        self._title = max(titles, key=lambda title: (titles[title], -len(title)), default="")

    def named_in(self, path: str) -> tuple[str, int]:
        """Whose id is in ada/ridge.ipynb or ridge_ada.ipynb, and in which part of the path."""
        *folders, file = _folded(path).split("/")
        for depth, folder in enumerate(folders):
            if folder in self._by_id and not _is_counter(folder):
                return self._by_id[folder].id, depth
        parts = [*folders, PurePosixPath(file).stem]
        found = [(key, depth) for depth, part in enumerate(parts) for key in self._ids_in(part)]
        sure = [(key, depth) for key, depth in found if self._is_meant(key, parts[depth], parts)]
        # Beside a sure id, the 2 of "hw 2" and the student's own surname are no second owner.
        own = {word for key, _ in sure for word in words(self._by_id[key].name)}
        rivals = [(k, at) for k, at in found if not (_is_counter(k) or own.issuperset(words(k)))]
        keys = dict.fromkeys(key for key, _ in (sure + rivals if sure else found))
        student = _only([self._by_id[key] for key in keys], "its name holds no id from the roster")
        if not sure:
            raise Unplaced(f"its name holds the id {student.id}, but perhaps by chance")
        return student.id, sure[0][1]

    def _ids_in(self, text: str) -> list[str]:
        """The ids that stand in the text as a word, less those that are part of a longer one."""
        starts = [edge.start() for edge in re.finditer(r"(?<![a-z0-9])", text)]
        ends = {edge.start() for edge in re.finditer(r"(?![a-z0-9])", text)}
        pieces = [text[at : at + n] for at in starts for n in self._id_lengths if at + n in ends]
        ids = [piece for piece in dict.fromkeys(pieces) if piece in self._by_id]
        return [key for key in ids if sum(key in other for other in ids) == 1]

    def _is_meant(self, key: str, part: str, parts: list[str]) -> bool:
        """Whether the id stands here as an id, and not as "hw 2" or as the Li of "Zhang Li"."""
        student = self._by_id[key]
        name, everything = set(words(student.name)), set(words(" ".join(parts)))
        is_signed = bool(name) and name <= everything
        expected = self._harmless | name | set(words(key))
        rest = set(words(part)) - expected
        if _is_counter(key):
            is_alone = not rest and part.startswith(key)
            return (is_signed or is_alone) and self._name_words.isdisjoint(everything - expected)
        names_another = bool(self._full_names_in(part, key) - {student})
        if self._is_distinct(key):
            return is_signed or not names_another
        return all(map(str.isdigit, rest)) and not names_another

    def _is_distinct(self, key: str) -> bool:
        """Whether the id is too long to occur by chance, and cannot be somebody's name."""
        is_no_name = bool(self._by_id[key].name) and not self._name_words.issuperset(words(key))
        return len(key) >= _SHORTEST_DISTINCT_ID and (is_no_name or bool(re.search(r"[\d@]", key)))

    def _full_names_in(self, text: str, key: str) -> set[Person]:
        """Those whose whole name is in the text, unless it is only the id `key` that spells it."""
        said, lengths = words(text), range(1, _MAX_WORDS_IN_NAME + 1)
        runs = [said[start : start + n] for start in range(len(said)) for n in lengths]
        names = [tuple(sorted(run)) for run in runs if not set(run) <= set(words(key))]
        return {student for name in names for student in self._by_name.get(name, ())}

    def _with_number(self, number: str, name: str) -> list[Person]:
        """A roster that did not come from the LMS may have the LMS's numbers as its ids."""
        if linked := self._by_key[number]:
            return linked
        student = self._by_id.get(number)
        if student is None or student.lms_user_id:
            return []
        is_theirs = names_agree(name, student.name) if student.name else not _is_counter(number)
        return [student] if is_theirs else []

    def _with_username(self, username: str) -> list[Person]:
        student = self._by_id.get(_folded(username))
        return self._by_key[username.casefold()] or ([student] if student else [])


def _is_called(lms: Lms, student: Person, name: str) -> bool:
    """Canvas and Moodle both put the name of a group where a student's would be."""
    if words(name) in (["participant"], words(student.lms_user_id)[:-1]):
        return True  # when marking is anonymous, Moodle calls everyone so
    if not student.name:
        return not lms.numbers_groups_too
    in_ascii = student.name.encode("ascii", "ignore").decode()  # as an older Canvas spells it
    return any(names_agree(name, one) for one in (student.name, in_ascii) if words(one))


def _is_counter(key: str) -> bool:
    """So short a number may as well count weeks, questions or copies."""
    return bool(re.fullmatch(r"\d\d?", key))


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def _only(found: list[Person], otherwise: str) -> Person:
    if len(found) > 1:
        raise Unplaced(f"it could belong to {' or '.join(student.id for student in found)}")
    if not found:
        raise Unplaced(otherwise)
    return found[0]
