"""What the test cells of an assignment call. docs/checks-reference.md explains each name."""

from course_svm.checks._drawings import Drawing
from course_svm.checks._failures import NotAttempted, WrongAnswer, failure, require
from course_svm.checks._follow_through import follow_through
from course_svm.checks._formulas import derivation, formula
from course_svm.checks._functions import finite, function, numerical_gradient
from course_svm.checks._options import choice, proof
from course_svm.checks._outcome import Mistake, misconception
from course_svm.checks._own_work import own_work, unaided
from course_svm.checks._packed.recorded import recorded
from course_svm.checks._packed.seal import sealed
from course_svm.checks._problem import given, problem, tex
from course_svm.checks._run import judged_later, preview, run
from course_svm.checks._values import array, close, contrast, equal, integers, number, parts, truth

__all__ = [
    "Drawing",
    "Mistake",
    "NotAttempted",
    "WrongAnswer",
    "array",
    "choice",
    "close",
    "contrast",
    "derivation",
    "equal",
    "failure",
    "finite",
    "follow_through",
    "formula",
    "function",
    "given",
    "integers",
    "judged_later",
    "misconception",
    "number",
    "numerical_gradient",
    "own_work",
    "parts",
    "preview",
    "problem",
    "proof",
    "recorded",
    "require",
    "run",
    "sealed",
    "tex",
    "truth",
    "unaided",
]
