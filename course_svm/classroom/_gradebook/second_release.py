"""Take in the marks of the second release, each with the score that it had.

Such a mark was ticks plus an adjustment, and its items did not have to add up. Where the ticks
alone give its score, it becomes those ticks. Otherwise that score becomes its typed points.
"""

from collections.abc import Sequence
from datetime import datetime
from statistics import median_low
from typing import Any

from course_svm.classroom._assignment.rubric import Item, Rubric, Scheme, Version, earned

Json = dict[str, Any]


def entry(stored: Json, versions: Sequence[Version]) -> Json:
    """A line of an answer's history."""
    shares = _shares(versions)
    gave = [_share(one["mark"], shares) for one in stored["marks"]]
    gave = [share and round(share * stored["points"], 4) for share in gave]
    gave = gave if stored["score"] is None else [stored["score"]]
    marks = [_signed(one, versions, shares) for one in stored["marks"]]
    return stored | {"marks": marks, "gave": gave}


def is_old(change: Json) -> bool:
    return "adjustment" in change["mark"] if "mark" in change else "share" in change


def batch(sent: Json, versions: dict[str, list[Version]]) -> Json:
    """A file of marks. A bonus that it adds is kept as words, and its points go into the marks."""
    added: dict[str, dict[str, float]] = {}
    items, marks = [], []
    for change in sent["items"]:
        if is_old(change):
            known, share = versions.get(change["question"], []), change["share"]
            added.setdefault(change["question"], {})[change["item"]] = share
            is_bonus = share > 0 and change["item"] not in _shares(known)
            change = change | {"points": 0 if is_bonus or not known else share * known[-1].total}
        items.append(change)
    for change in sent["marks"]:
        if is_old(change):
            known = versions.get(change["question"], [])
            change = _signed(change, known, added.get(change["question"], {}) | _shares(known))
        marks.append(change)
    return sent | {"items": items, "marks": marks}


def total(old: Rubric, scheme: Scheme) -> float:
    """What a mark scheme added up to as written, going by the items that the master still has."""
    now = {item.text: item.share * scheme.total for item in scheme.items}
    totals = [now[item.text] / item.share for item in old if item.share and now.get(item.text)]
    return round(abs(median_low(totals)), 6) if totals else scheme.total


def _signed(signed: Json, versions: Sequence[Version], shares: dict[str, float]) -> Json:
    mark, at = signed["mark"], signed["at"] and datetime.fromisoformat(signed["at"])
    old, share = _old(versions), _share(mark, shares)
    seen = [one for one in old if not at or one.at <= at][-1:] or old[:1]
    judged = sorted({*mark["ticked"], *(item.id for one in seen for item in one.rubric)})
    if not mark["ticked"] and (mark["adjustment"] != 0 or not at):  # Formgrader's has no time
        judged = []
    rubric = old[-1].rubric if old else ()
    own = shares.keys() - {item.id for item in rubric}  # what a file is about to add
    rubric += tuple(Item(id, min(shares[id], 0), id) for id in own)
    by_ticks = earned(rubric, mark["ticked"], judged)
    is_ticks = share is None or (by_ticks is not None and abs(by_ticks - share) < 1e-6)
    words = {name: mark[name] for name in ("ticked", "comment", "flag")}
    if not (mark["flag"] or shares.keys() >= {*mark["ticked"]}):
        words["flag"] = "An item that was ticked has left the rubric."
    return signed | {"mark": words | {"judged": judged, "typed": None if is_ticks else share}}


def _share(mark: Json, shares: dict[str, float]) -> float | None:
    if mark["adjustment"] is None:
        return None
    share = float(mark["adjustment"]) + sum(shares.get(id, 0) for id in mark["ticked"])
    return min(max(share, 0.0), 1.0)


def _shares(versions: Sequence[Version]) -> dict[str, float]:
    """The items as that release left them."""
    return {item.id: item.share for last in _old(versions)[-1:] for item in last.rubric}


def _old(versions: Sequence[Version]) -> list[Version]:
    return [version for version in versions if not version.total]
