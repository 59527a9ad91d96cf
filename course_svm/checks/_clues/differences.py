"""Find a pattern in the way that some results differ from the right ones.

A pattern is claimed only if it holds on every input that was tried, and only if there are enough
wrong values for it to be no coincidence.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, permutations
from math import comb
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from course_svm.checks._clues.findings import Finding, Pattern
from course_svm.checks._wording import say
from course_svm.locale import phrase

Array = NDArray[Any]
Key = TypeVar("Key")

BY_CHANCE = 0.04  # how likely it may be that the wrong values fall into a region by luck


@dataclass(frozen=True)
class Trial:
    """Both results are arrays of floats, truth values, sets, or tuples of these."""

    got: Any  # None if there is no result of that kind
    wanted: Any
    given: Mapping[str, Any] = field(default_factory=dict)  # the inputs, by name


def same(got: Any, wanted: Any) -> bool:
    if isinstance(wanted, tuple):
        return isinstance(got, tuple) and len(got) == len(wanted) and all(map(same, got, wanted))
    if isinstance(wanted, bool | set) or isinstance(got, bool | set | tuple | None):
        return type(got) is type(wanted) and got == wanted
    return np.shape(got) == np.shape(wanted) and bool(_near(got, wanted).all())


def differences(trials: Sequence[Trial], it: str, *, is_secret: bool = False) -> list[Finding]:
    """How `it` differs. If the right result `is_secret`, no finding says by how much."""
    with np.errstate(all="ignore"):
        found = _differences(trials, it, is_secret)
        if not any(one.is_whole for one in found):
            wrong = np.array([not same(one.got, one.wanted) for one in trials])
            if condition := _tightest(wrong, _conditions(trials)):
                found.insert(0, condition)
    return [replace(one, blanks={"it": it, **one.blanks}) for one in found]


def wrong_terms(total: Array, terms: Mapping[str, Array], *, are_right: bool) -> list[Finding]:
    """Which of the `terms` would need another factor for their sum to be `total`.

    The terms are the student's and the total is right or, if they `are_right`, the reverse.
    """
    basis = np.column_stack([np.ravel(term) for term in terms.values()])
    if len(basis) < len(terms) + 2 or not np.isfinite([*basis.flat, *total.flat]).all():
        return []
    factors, _, rank, _ = np.linalg.lstsq(basis, total.ravel(), rcond=1e-9)
    if rank < len(terms) or not same(basis @ factors, total.ravel()):
        return []
    kinds = {0: Pattern.TERM_MISSING if are_right else Pattern.TERM_EXTRA, -1: Pattern.TERM_SIGN}
    found = [
        Finding(kinds.get(factor, Pattern.TERM_FACTOR), {"term": term})
        for term, factor in zip(terms, factors.round(3), strict=True)
        if factor != 1
    ]
    return (
        [*found, Finding(Pattern.REST_RIGHT)] if 0 < len(found) < min(3, len(terms)) else found[:3]
    )


def _differences(trials: Sequence[Trial], it: str, is_secret: bool) -> list[Finding]:
    wanted = trials[0].wanted
    if any(one.got is None or type(one.wanted) is not type(wanted) for one in trials):
        return []
    if isinstance(wanted, tuple):
        return _of_parts(trials, is_secret)
    if isinstance(wanted, bool | set):
        patterns = _OF_VERDICTS if isinstance(wanted, bool) else _OF_SETS
        if is_secret or sum(one.got != one.wanted for one in trials) < 2:
            return []
        if all(one.got == trials[0].got for one in trials):
            value = say("empty") if trials[0].got == set() else trials[0].got
            return [Finding(Pattern.CONSTANT, {"value": value}, False)]
        return [replace(one, is_whole=False) for one in _first(patterns, trials)]
    if any(one.got.shape != one.wanted.shape for one in trials):
        return _first(_OF_SHAPES, trials) or _of_lengths(trials)
    return _of_entries(trials, is_secret)


def _first(
    patterns: Mapping[Pattern, Callable[..., Any]], trials: Sequence[Trial]
) -> list[Finding]:
    for pattern, holds in patterns.items():
        if all(holds(one.got, one.wanted) for one in trials):
            return [Finding(pattern)]
    return []


def _of_parts(trials: Sequence[Trial], is_secret: bool) -> list[Finding]:
    count = len(trials[0].wanted)
    if any(len(one.wanted) != count for one in trials):
        return []

    def fits(yours: int, right: int) -> bool:
        return all(same(one.got[yours], one.wanted[right]) for one in trials)

    if count <= 4 and any(all(map(fits, one, range(count))) for one in permutations(range(count))):
        return [Finding(Pattern.PARTS_SWAPPED)]
    right = [k for k in range(count) if fits(k, k)]
    k = min(set(range(count)) - set(right))
    names = [say("Part {number}", number=number) for number in range(1, count + 1)]
    part, it = [Trial(one.got[k], one.wanted[k], one.given) for one in trials], names[k]
    found = [replace(f, blanks={"it": it, **f.blanks}) for f in _differences(part, it, is_secret)]
    return [*(Finding(Pattern.PART_RIGHT, {"it": names[k]}, False) for k in right), *found]


def _folded(fold: Callable[..., Any], whole: Array, part: Array) -> bool:
    return any(
        same(np.squeeze(fold(whole, axis)), np.squeeze(part)) for axis in (None, *range(whole.ndim))
    )


def _is_end(part: Array, whole: Array, is_start: bool) -> bool:
    if part.ndim != whole.ndim or not part.size:
        return False
    return same(part, whole[tuple(slice(k) if is_start else slice(-k, None) for k in part.shape)])


_OF_VERDICTS: dict[Pattern, Callable[..., Any]] = {
    Pattern.OPPOSITE: lambda got, wanted: got != wanted,
    Pattern.TOO_READY: lambda got, wanted: got >= wanted,
    Pattern.TOO_STRICT: lambda got, wanted: got <= wanted,
}
_OF_SETS: dict[Pattern, Callable[..., Any]] = {
    Pattern.COUNTS_FROM: lambda got, wanted: any(got == {k + s for k in wanted} for s in (1, -1)),
    Pattern.LEAVES_OUT: lambda got, wanted: got <= wanted,
    Pattern.TAKES_IN: lambda got, wanted: got >= wanted,
    Pattern.DISJOINT: lambda got, wanted: not got & wanted,
}
_OF_SHAPES: dict[Pattern, Callable[..., Any]] = {
    Pattern.TRANSPOSED: lambda got, wanted: same(got.T, wanted),
    Pattern.NOT_ADDED: lambda got, wanted: _folded(np.sum, got, wanted),
    Pattern.NOT_AVERAGED: lambda got, wanted: got.size and _folded(np.mean, got, wanted),
    Pattern.ADDED: lambda got, wanted: any(_folded(f, wanted, got) for f in (np.sum, np.mean)),
    Pattern.ONLY_DIAGONAL: lambda got, wanted: wanted.ndim == 2 and same(got, wanted.diagonal()),
    Pattern.ON_DIAGONAL: lambda got, wanted: got.ndim == 2 and same(got.diagonal(), wanted),
    Pattern.ONLY_PIECE: lambda got, wanted: (
        wanted.ndim
        and wanted.size
        and any(same(got, wanted[k]) or same(got, wanted[[k]]) for k in (0, -1))
    ),
    Pattern.LACKS_LAST: lambda got, wanted: not got.size or _is_end(got, wanted, True),
    Pattern.LACKS_FIRST: lambda got, wanted: not got.size or _is_end(got, wanted, False),
    Pattern.HAS_MORE: lambda got, wanted: _is_end(wanted, got, True) or _is_end(wanted, got, False),
}
_OF_ORDERS: dict[Pattern, Callable[..., Any]] = {
    Pattern.TRANSPOSED: lambda got, wanted: same(got.T, wanted),
    Pattern.REVERSED: lambda got, wanted: got.ndim and same(got[::-1], wanted),
    Pattern.MOVED: lambda got, wanted: any(same(np.roll(got, k), wanted) for k in (1, -1)),
    Pattern.SHUFFLED: lambda got, wanted: same(np.sort(got, None), np.sort(wanted, None)),
}
_OF_CLIPS = {Pattern.NOT_CLIPPED_BELOW: np.maximum, Pattern.NOT_CLIPPED_ABOVE: np.minimum}
_MADE_OF: dict[str, Callable[[Array], Array]] = {
    "1 - r": lambda r: 1 - r,
    "1 / r": lambda r: 1 / r,
    "abs(r)": np.abs,
    phrase("{what} squared"): np.square,
    phrase("the square root of {what}"): np.sqrt,
    "exp(r)": np.exp,
    "log(r)": np.log,
    phrase("the sign of {what}"): np.sign,
    "max(r, 0)": lambda r: r.clip(0),
    "min(r, 0)": lambda r: r.clip(None, 0),
}
_ENDS = {  # of each axis, by the number of axes
    1: [(phrase("its first entry"), phrase("its last entry"))],
    2: [
        (phrase("its first row"), phrase("its last row")),
        (phrase("its first column"), phrase("its last column")),
    ],
}


def _of_lengths(trials: Sequence[Trial]) -> list[Finding]:
    """Such as an entry for each row of X, where there should be one for each column."""

    def follows(lengths: list[Any]) -> str | None:
        sizes = _in_all([_sizes(one.given) for one in trials])
        return next((what for what, size in sizes.items() if [(k,) for k in size] == lengths), None)

    yours = follows([one.got.shape[:1] for one in trials])
    right = follows([one.wanted.shape[:1] for one in trials])
    is_other = yours and right and yours != right and len(trials) > 1
    return [Finding(Pattern.LENGTH, {"yours": yours, "right": right})] if is_other else []


def _of_entries(trials: Sequence[Trial], is_secret: bool) -> list[Finding]:
    """All the entries of all the trials are laid side by side, with what is known of each."""

    def pooled(per_trial: Callable[[Trial], Mapping[Key, Any]]) -> dict[Key, Array]:
        shapes = [one.wanted.shape for one in trials]
        return {
            what: np.concatenate(
                [np.broadcast_to(*pair).ravel() for pair in zip(values, shapes, strict=True)]
            )
            for what, values in _in_all(list(map(per_trial, trials))).items()
        }

    got, wanted = pooled(lambda one: {"got": one.got, "wanted": one.wanted}).values()
    known, wrong = pooled(_beside_the_entries), ~_near(got, wanted)
    if wrong.sum() < 2:
        return []
    if found := _relation(got, wanted, known, is_secret) or _first(_OF_ORDERS, trials):
        return found
    if is_secret and len(trials) == 1:  # or its entries could be guessed one at a time
        return []
    bounds: dict[str, Any] = {} if is_secret else {"0": 0, "1": 1, **known}
    for bound, value in bounds.items():
        for pattern, clip in _OF_CLIPS.items():
            if same(clip(got, value), wanted) and not _near(wanted, value).all():
                return [Finding(pattern, {"bound": bound})]

    found = []
    if place := _tightest(wrong, pooled(_places)):
        found.append(place)
    if np.ptp(np.abs(wanted[wrong])) > 0:  # a wrong 1 or -1 can hardly be anything but negated
        known = {what: values[wrong] for what, values in known.items()}
        for one in _relation(got[wrong], wanted[wrong], known, is_secret):
            found.append(
                Finding(one.pattern, {**one.blanks, "it": say("Each wrong value")}, bool(place))
            )
    return found


def _relation(
    got: Array, wanted: Array, known: Mapping[str, Array], is_secret: bool
) -> list[Finding]:
    """One rule that makes every value in `got` from the one in `wanted`."""
    variety = len(np.unique(wanted[~_near(got, wanted)].round(9)))

    def multiple(values: Array, unit: Array) -> float | None:
        """The constant c for which values = c unit. A rule with two blanks needs more proof."""
        c = float(values @ unit / (unit @ unit))
        is_tidy = "." not in _number(c) or (np.ptp(unit) == 0 or unit is wanted)
        return c if abs(c) > 1e-9 and is_tidy and same(values, c * unit) else None

    def told(plain: Pattern, secret: Pattern, **blanks: Any) -> list[Finding]:
        return [Finding(secret if is_secret else plain, blanks)]

    def added(c: float, amount: str, secret: Pattern, **blanks: Any) -> list[Finding]:
        plain = Pattern.TOO_LARGE_BY if c > 0 else Pattern.TOO_SMALL_BY
        return told(plain, secret, amount=amount, **blanks)

    def times(c: float, what: str) -> str:
        return (
            what
            if _number(c) == "1"
            else say("{factor} times {what}", factor=_number(c), what=what)
        )

    if same(got, -wanted):
        return [Finding(Pattern.SIGN)]
    if variety < 2:
        return []
    if np.ptp(got) == 0:
        return [] if is_secret else [Finding(Pattern.CONSTANT, {"value": _number(got[0])}, False)]
    if not is_secret:
        for what, values in known.items():
            if same(got, values):
                return [Finding(Pattern.UNCHANGED, {"what": what})]
        for formula, make in _MADE_OF.items():
            if same(got, make(wanted)):
                return [Finding(Pattern.MADE_OF, {"formula": say(formula, what="r")})]
        if any(same(got, cut(wanted)) for cut in (np.trunc, np.floor, np.round)):
            return [Finding(Pattern.TRUNCATED)]
    if np.allclose(got, wanted, rtol=2e-3, atol=5e-3 * min(1, np.abs(wanted).max())):
        return [Finding(Pattern.NEARLY)]
    if c := multiple(got, wanted):
        return told(Pattern.FACTOR, Pattern.SOME_FACTOR, factor=_number(c))
    if c := multiple(got - wanted, np.ones(len(got))):
        return added(c, _number(abs(c)), Pattern.SOME_SHIFT)
    for what, values in known.items() if variety > 2 else ():
        for shown, unit in {
            what: values,
            say("the square of {what}", what=what): values**2,
        }.items():
            if c := multiple(got, wanted * unit):
                return told(
                    Pattern.FACTOR_OF,
                    Pattern.SOME_POWER_OF,
                    what=what if is_secret else times(c, shown),
                )
            if c := multiple(wanted, got * unit):
                return told(
                    Pattern.DIVISOR_OF,
                    Pattern.SOME_POWER_OF,
                    what=what if is_secret else times(c, shown),
                )
        for shown, unit in {what: values, f"1 / {what}": 1 / values}.items():
            if c := multiple(got - wanted, unit):
                return added(c, times(abs(c), shown), Pattern.SOME_TERM_IN, what=what)
    return []


def numeric(given: Mapping[str, Any]) -> dict[str, Array]:
    """Those inputs that are numbers, or lists or arrays of them."""
    found = {}
    for name, value in given.items():
        items = value if isinstance(value, list) else [value]
        if all(isinstance(item, int | float | np.number | np.ndarray) for item in items):
            is_even = len(set(map(np.shape, items))) == 1
            if is_even and np.asarray(value).dtype.kind in "iuf":
                found[name] = np.asarray(value)
    return found


def _sizes(given: Mapping[str, Any]) -> dict[str, int]:
    sizes = {}
    for name, value in given.items():
        if isinstance(value, np.ndarray) and value.ndim == 2:
            sizes[say("the number of rows of `{name}`", name=name)] = value.shape[0]
            sizes[say("the number of columns of `{name}`", name=name)] = value.shape[1]
        elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 1):
            sizes[say("the length of `{name}`", name=name)] = len(value)
    return sizes


def _beside_the_entries(trial: Trial) -> dict[str, Any]:
    """The sizes, and each input that has one value for the result or for each entry of it."""
    known: dict[str, Any] = {}
    ends: dict[str, Any] = {}
    shape = trial.wanted.shape
    for name, value in numeric(trial.given).items():
        if value.shape in ((), shape):
            known[f"`{name}`"] = value
        if value.ndim == 1 and value.size:
            ends[f"`{name}[0]`"], ends[f"`{name}[-1]`"] = value[0], value[-1]
        if len(shape) == 2 and value.shape == shape[:1]:
            known[say("`{name}` of its row", name=name)] = value[:, None]
        if len(shape) == 2 and value.shape == shape[1:]:
            known[say("`{name}` of its column", name=name)] = value
    sizes = _sizes(trial.given)
    fewer = {say("one less than {what}", what=what): size - 1 for what, size in sizes.items()}
    return known | sizes | fewer | ends


def _only(pattern: Pattern, **blanks: Any) -> Finding:
    """A finding that says where the wrong values are, and not how they are wrong."""
    return Finding(pattern, blanks, is_whole=False)


def _places(trial: Trial) -> dict[Finding, Any]:
    """Regions of a result, each as a mask."""
    places, wanted = {}, trial.wanted
    at = np.indices(wanted.shape)
    if wanted.ndim == 2:
        places[_only(Pattern.WRONG_ON_DIAGONAL)] = at[0] == at[1]
        places[_only(Pattern.WRONG_OFF_DIAGONAL)] = at[0] != at[1]
        places[_only(Pattern.WRONG_ABOVE_DIAGONAL)] = at[0] < at[1]
        places[_only(Pattern.WRONG_BELOW_DIAGONAL)] = at[0] > at[1]
    starts, ends = [], []
    for axis, (start, end) in enumerate(_ENDS.get(wanted.ndim, [])):
        first, last = at[axis] == 0, at[axis] == wanted.shape[axis] - 1
        places[_only(Pattern.WRONG_IN, part=say(start))] = first
        places[_only(Pattern.WRONG_IN, part=say(end))] = last
        places[_only(Pattern.WRONG_AFTER, part=say(start))] = ~first
        places[_only(Pattern.WRONG_BEFORE, part=say(end))] = ~last
        starts.append((say(start), first))
        ends.append((say(end), last))
    for (row, in_row), (column, in_column) in (ends, starts) if wanted.ndim == 2 else ():
        places[_only(Pattern.WRONG_IN_BOTH, part=row, other=column)] = in_row | in_column
    for what, value in _beside_the_entries(trial).items():
        if np.ndim(value):
            places[_only(Pattern.WHERE_NEGATIVE, what=what)] = value < 0
            places[_only(Pattern.WHERE_POSITIVE, what=what)] = value > 0
            places[_only(Pattern.WHERE_ZERO, what=what)] = value == 0
    places[_only(Pattern.WHERE_ZERO_IS_DUE)] = wanted == 0
    places[_only(Pattern.WHERE_NEGATIVE_IS_DUE)] = wanted < 0
    return places


def _conditions(trials: Sequence[Trial]) -> dict[Finding, Array]:
    """Kinds of input, each as a mask over the trials."""

    def of(trial: Trial) -> Iterator[tuple[Finding, Any]]:
        for name, value in numeric(trial.given).items():
            what = f"`{name}`"
            if value.ndim == 0:
                for k in (0, 1, -1):
                    yield _only(Pattern.WHEN_EQUAL, what=what, value=k), value == k
                    yield _only(Pattern.WHEN_UNEQUAL, what=what, value=k), value != k
                yield _only(Pattern.WHEN_NEGATIVE, what=what), value < 0
                yield _only(Pattern.WHEN_POSITIVE, what=what), value > 0
                yield _only(Pattern.WHEN_LARGE, what=what), abs(value) > 10
                yield _only(Pattern.WHEN_TINY, what=what), 0 < abs(value) < 1e-9
                continue
            yield _only(Pattern.WHEN_INTEGERS, what=what), value.dtype.kind != "f"
            yield _only(Pattern.WHEN_ANY_NEGATIVE, what=what), (value < 0).any()
            yield _only(Pattern.WHEN_ANY_ZERO, what=what), (value == 0).any()
            repeats = value.ndim == 2 and len(np.unique(value, axis=0)) < len(value)
            yield _only(Pattern.WHEN_REPEATED, what=what), repeats
        sizes = _sizes(trial.given)
        for what, size in sizes.items():
            for k in (1, 2):
                yield _only(Pattern.WHEN_MORE, what=what, value=k), size > k
                yield _only(Pattern.WHEN_EQUAL, what=what, value=k), size == k
        for one, other in combinations(sizes, 2):
            yield _only(Pattern.WHEN_DIFFERENT, what=one, value=other), sizes[one] != sizes[other]

    return {what: np.array(mask) for what, mask in _in_all([dict(of(t)) for t in trials]).items()}


def _tightest(wrong: Array, regions: Mapping[Finding, Array]) -> Finding | None:
    """The smallest region that holds all that is wrong and little else, and not by chance."""
    sizes = {what: int(mask.sum()) for what, mask in regions.items() if not (wrong & ~mask).any()}
    count, size = int(wrong.sum()), min(sizes.values(), default=len(wrong))
    if size <= 2 * count and comb(size, count) / comb(len(wrong), count) < BY_CHANCE:
        return min(sizes, key=sizes.__getitem__)
    return None


def _in_all(tables: Sequence[Mapping[Key, Any]]) -> dict[Key, list[Any]]:
    return {key: [t[key] for t in tables] for key in tables[0] if all(key in t for t in tables)}


def _near(got: Any, wanted: Any) -> Array:
    return np.isclose(got, wanted, rtol=1e-6, atol=1e-8)


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(4) if np.isfinite(value) else None
    return (
        str(fraction) if fraction is not None and _near(float(fraction), value) else f"{value:.4g}"
    )
