"""Which enrolled student a row of a list is. An id never passes from one person to another."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher

from course_svm.classroom._gradebook.students import Person, is_chinese

Clue = Callable[[Person], Iterable[str]]

_SAME_BUT_FOR_A_SLIP = 0.9  # how alike two spellings of a name are, out of 1


def identify(
    people: list[Person], enrolled: list[Person], trust_ids: bool = False
) -> list[Person | None]:
    """For each person, the enrolled student that they are. A name alone never decides."""
    by_name, by_email = _index(_sorted_name, enrolled), _index(_email, enrolled)

    def fits(person: Person, student: Person, key: str) -> bool:
        """Whether the rest of the row bears out a key that the two share."""
        if trust_ids:
            return True
        namesakes = [one for name in _sorted_name(person) for one in by_name[name]]
        owners = [one for email in _email(person) for one in by_email[email]]
        is_called_so = names_agree(person.name, student.name)
        if _is_a_position(key) and student.name and namesakes:
            is_called_so = student in namesakes  # 张三 agrees with 张三丰, but is a classmate
        if (namesakes and not is_called_so) or (owners and student not in owners):
            return False
        return is_called_so or bool(owners) or not _is_a_position(key)

    def has_the_name(person: Person, student: Person, key: str) -> bool:
        return names_agree(person.name, student.name) and fits(person, student, key)

    clues: list[tuple[Clue, Callable[[Person, Person, str], bool]]] = [
        (lambda person: [person.id], fits),
        (lambda person: [*_email(person), person.id], fits),
        (lambda person: [person.lms_user_id], fits),
        # These could agree by chance, so the names must agree as well. Excel drops leading zeros.
        (lambda person: [text.lstrip("0") for text in _all_ids(person)], has_the_name),
    ]
    found: list[Person | None] = [None] * len(people)
    for clue, is_borne_out in clues:
        taken = set(found)
        students = _index(clue, [student for student in enrolled if student not in taken])
        waiting = {i: person for i, person in enumerate(people) if found[i] is None}
        candidates = {
            i: {
                student
                for key in clue(person)
                for student in students[key.casefold()]
                if is_borne_out(person, student, key)
            }
            for i, person in waiting.items()
        }
        claims = Counter(student for matches in candidates.values() for student in matches)
        for i, matches in candidates.items():
            if len(matches) == 1 and claims[student := matches.pop()] == 1:
                found[i] = student
    return found


def may_be_renamed(student: Person, person: Person) -> bool:
    """Whether it is plain that the student of this id has only changed or mended their name."""
    old, new = words(student.name), words(person.name)
    has_key = student.lms_user_id == person.lms_user_id and not _is_a_position(person.lms_user_id)
    if names_agree(student.name, person.name) or set(_email(student)) & set(_email(person)):
        return True
    if has_key and person.lms_user_id not in ("", person.id):
        return True
    likeness = SequenceMatcher(None, " ".join(old), " ".join(new)).ratio()
    return not is_chinese(student.name) and (old[0] == new[0] or likeness >= _SAME_BUT_FOR_A_SLIP)


def names_agree(one: str, other: str) -> bool:
    """Whether two spellings can be one name, such as "lovelaceada" and "Ada K. Lovelace"."""
    return _spells(words(one), words(other)) or _spells(words(other), words(one))


def words(text: str) -> list[str]:
    """The words and numbers, in one case and without accents. A Chinese character is a word."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+", bare)


def _spells(pieces: list[str], name: list[str]) -> bool:
    left = "".join(name)
    for piece in sorted(pieces, key=len, reverse=True):
        left = left.replace(piece, " ", 1)
    return not left.strip()


def _is_a_position(key: str) -> bool:
    """A row's number and Moodle's "Participant 11" are somebody else's in the next list."""
    return bool(re.fullmatch(r"[1-9]\d{0,2}|(?:\w+ |[^\W\x00-\x7f]+)\d+", key))


def _sorted_name(person: Person) -> list[str]:
    return [" ".join(sorted(words(person.name)))] if person.name else []


def _email(person: Person) -> list[str]:
    return [person.email.casefold()] if "@" in person.email else []  # and not "none"


def _all_ids(person: Person) -> list[str]:
    return [person.id, *person.other_ids, *(email.partition("@")[0] for email in _email(person))]


def _index(clue: Clue, people: list[Person]) -> dict[str, list[Person]]:
    index = defaultdict(list)
    for person in people:
        for text in filter(None, clue(person)):
            index[text.casefold()].append(person)
    return index
