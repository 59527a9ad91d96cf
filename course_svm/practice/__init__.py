"""Problems without end, each with a worked solution. Nothing is graded or sent anywhere."""

from pathlib import Path

from course_svm.locale import say
from course_svm.practice.progress import Progress, usual_file
from course_svm.practice.skills import Skill, all_skills
from course_svm.practice.widget import Practice, WarmUp

__all__ = ["start", "warm_up"]


def start(
    *skills: str,
    lecture: int | None = None,
    file: str | Path | None = None,
    seed: int | None = None,
) -> Practice:
    """Practise the named skills, or those of one lecture, or else all of them.

    Progress is kept in `file`. With a `seed`, the same answers lead to the same problems.
    """
    chosen = _named(skills) + [one for one in all_skills().values() if one.lecture == lecture]
    if lecture is not None and not any(one.lecture == lecture for one in chosen):
        lectures = sorted({one.lecture for one in all_skills().values()})
        raise ValueError(
            say(
                "Lecture {lecture!r} has no skills. Choose from {known}.",
                lecture=lecture,
                known=lectures,
            )
        )
    progress = Progress(Path(file).expanduser().absolute() if file else usual_file())
    return Practice(list(dict.fromkeys(chosen or all_skills().values())), progress, seed)


def warm_up(*skills: str, seed: int | None = None) -> WarmUp:
    """One quick question on each of the named skills, with new numbers every time."""
    if not skills:
        known = ", ".join(all_skills())
        raise ValueError(say("Name the skills to ask about. They are: {known}.", known=known))
    return WarmUp(_named(skills), seed)


def _named(names: tuple[str, ...]) -> list[Skill]:
    for name in names:
        if name not in all_skills():
            known = ", ".join(all_skills())
            raise ValueError(
                say("There is no skill {name!r}. They are: {known}.", name=name, known=known)
            )
    return [all_skills()[name] for name in names]
