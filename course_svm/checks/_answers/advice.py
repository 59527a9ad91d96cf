"""Python's own words for many slips do not tell a beginner what to change."""

import re

from course_svm.checks._wording import say
from course_svm.locale import phrase

LONGEST_ERROR = 120  # characters

# A symptom is sought in the error, followed by the line that raised it. The first match counts.
_LINE = r"[\s\S]*\n.*"
_AMBIGUOUS = "truth value of an array with more than one" + _LINE
_FORMULA = "(Symbol|Add|Mul|Pow)"
_MATRIX = "(MatrixSymbol|MatMul|MatAdd|Transpose|Inverse)"

_OF_NAMES = {
    r"^TypeError.*(for \^|'bitwise_xor')": phrase(
        "In Python a power is written with **, and not with ^."
    ),
    r"name '[A-J]+' is not defined(?!\n.)": phrase(
        'If these are the letters of options or steps, put them in quotes, as in "XY".'
    ),
    r"name '(np|sp)' is not defined": phrase(
        "Run the cells at the top of the notebook, which import it."
    ),
    r"name '(math|Counter|itertools)' is not defined": phrase("Import it first."),
    r"name '(sqrt|exp|log|log2|sin|cos|pi|Sum)' is not defined": phrase(
        "Put np. before this name, or sp. if you are working with symbols."
    ),
    r"name '(e|ln)' is not defined|module '\w+' has no attribute '(e|ln|Exp)'": phrase(
        "Write exp(x) for a power of e and log(x) for ln x, with np. or sp. in front."
    ),
    r"^NameError": phrase(
        "Check its spelling. Is it an argument, or set in a line above this one?"
    ),
    r"^UnboundLocalError": phrase("This line reads the variable before anything has set it."),
    r"module 'sympy' has no attribute 'sum'|Invalid limits|dummy variables"
    r"|Sum requires values": phrase(
        "A sum of a[i] from 1 to n is sp.Sum(a[i], (i, 1, n)), with the limits in brackets."
    ),
    r"module 'numpy' has no attribute '(norm|inv|solve|det|eig\w*|matrix_rank)'": phrase(
        "That function is in np.linalg."
    ),
    r"Generator' object has no attribute": phrase(
        "The methods of `rng` include normal(size=...), integers, choice and permutation."
    ),
    r"Invalid parameter '\w+' for estimator Pipeline": phrase(
        'In a pipeline, the name of a setting begins with its step and two underscores: "svc__C".'
    ),
    r"^NotFittedError": phrase("Call `fit` on the training rows first, on this very object."),
    r"[Pp]recomputed matrix must be a square|should be equal to \d+, the number of"
    r"|as input\.": phrase(
        "`fit` and `predict` need the same columns. With a precomputed kernel there is one for "
        "each training row: K[np.ix_(rows, training_rows)]."
    ),
    r"inconsistent numbers of samples": phrase(
        "Cut the rows and their labels with the same indices."
    ),
}

_OF_SYMBOLS = {
    r"Rank mismatch": phrase(
        "Give each symbol all of its indices in one pair of brackets: x[i, k] for a table, and "
        "not x[i][k] or x[i]; w[k] for a vector."
    ),
    r"'IndexedBase'|sympify object of type <class 'slice'>": phrase(
        "An indexed symbol is used one entry at a time, in square brackets. So a dot product is "
        "a sum: sp.Sum(u[k] * v[k], (k, 1, d))."
    ),
    rf"'({_FORMULA}|Indexed|int|float|numpy.float64)' object is not callable": phrase(
        "A product needs its *, as in a * (b + c). Or has a variable taken a function's name?"
    ),
    rf"'{_FORMULA}' object (is not subscriptable|has no attribute '(T|dot)')"
    rf"|for @: '{_FORMULA}'": phrase(
        "This symbol stands for one number, so it has no entries or transpose. Multiply with *."
    ),
    r"type \w+ which has no callable": phrase(
        "numpy's functions need numbers. For symbols use sympy's, such as sp.exp and sp.log."
    ),
    rf"'(Symbol|Add)' object cannot be interpreted as an integer{_LINE}\brange\(": phrase(
        "`range` needs a number, and a symbol has no value to count to. Write a formula with no "
        "loop. A sum of a[i] from 1 to n is sp.Sum(a[i], (i, 1, n))."
    ),
    rf"(Symbol' object cannot be interpreted|of Relational){_LINE}\.(eye|identity)\(": phrase(
        "The identity matrix of a symbolic size d is sp.Identity(d)."
    ),
    rf"'Symbol' object cannot be interpreted|'{_MATRIX}' object"
    r"|'sympy' has no attribute 'inv'": phrase(
        "numpy's functions and methods cannot read a matrix symbol. Multiply with @. Write "
        ".T for a transpose, .inv() for an inverse and v.T @ v for a squared length."
    ),
    r"cannot determine truth value of Relational": phrase(
        "A symbol has no value for `if`, `max` or `min` to test. Write one formula for all "
        "values, with sp.Max or sp.Min if you need them."
    ),
    r"Cannot convert (expression|symbols) to": phrase(
        "The math module and float() need numbers. For symbols use sympy's functions, such as "
        "sp.exp, sp.log and sp.sqrt."
    ),
    r"Mix of Matrix and Scalar symbols": phrase(
        "A number cannot be added to a matrix. Which matrix should that number multiply?"
    ),
    rf"^NotImplementedError{_LINE}/": phrase(
        "There is no division by a matrix. Its inverse is A.inv()."
    ),
}

_OF_ARRAYS = {
    rf"{_AMBIGUOUS}(?<![\w.])(max|min)\(": phrase(
        "Python's max and min compare single numbers. To compare entry by entry, use "
        "np.maximum(a, b) or np.minimum(a, b). The largest entry of an array is a.max()."
    ),
    rf"{_AMBIGUOUS}(?<![\w.])(all|any)\(": phrase("For a matrix, use np.all or np.any."),
    rf"{_AMBIGUOUS}(\b(and|or|not)\b|<=? *[\w.]+ *<)": phrase(
        "`and`, `or`, `not` and a < b < c need single truth values. Entry by entry, write "
        "(a < b) & (b < c), with | for or and ~ for not. Add .all() for every entry, "
        "or .any() for one."
    ),
    rf"{_AMBIGUOUS}\b(if|while)\b": phrase(
        "This test has one answer per entry, but needs a single one. Write (a == b).all() or "
        ".any(), or choose entry by entry with np.where. Or should that array be one number?"
    ),
    _AMBIGUOUS: phrase(
        "Comparing arrays gives one answer per entry. Write (a == b).all() for every entry, or "
        "(a == b).any() for at least one. To look a row up in a list, make it a tuple."
    ),
    r"'bitwise_(and|or)'|for [&|]:": phrase(
        "Put each comparison in brackets, as in (a > 0) & (a < C)."
    ),
    rf"(scalar index|as an integer|^AxisError|inhomogeneous){_LINE}\bnp\.(max|min)\(": phrase(
        "np.max and np.min take one array, and then an axis. To compare two things entry by "
        "entry, use np.maximum or np.minimum."
    ),
    rf"stack\(\) takes 1 positional|scalar index{_LINE}\bnp\.concatenate\(": phrase(
        "The arrays to be joined go in one list, as in np.hstack([A, B])."
    ),
    r"array\(\) takes from|Field elements must be": phrase(
        "np.array takes one list: np.array([a, b])."
    ),
    r"Cannot interpret '\d+' as a data type": phrase(
        "A shape is one argument, in brackets of its own: np.zeros((rows, columns))."
    ),
    rf"converted to Python scalars{_LINE}\bmath\.": phrase(
        "The math module takes one number at a time. For an array use numpy: np.exp, np.sqrt."
    ),
    r"converted to Python scalars|array element with a sequence": phrase(
        "An array stands where one number is needed, or the rows differ in length. Is a sum "
        "missing, or is a * meant as @?"
    ),
    r"converted to a scalar index": phrase(
        "An array stands where one whole number is needed. To pick several entries of a list, "
        "first make it an array with np.array. To count to its length, use range(len(a))."
    ),
    r"boolean index did not match": phrase(
        "A mask needs one entry for each row, so look at the line that made it. X[:, j] is a "
        "column, and X[j] is a row. If you cut X, did you cut y in the same way?"
    ),
    r"out of bounds for axis \d+ with size 0|zero-size array|(of|is) an empty sequence"
    r"|is empty": phrase(
        "An array has become empty. Print it just before this line, and look at how it was cut."
    ),
    r"mismatch in its core dimension|not aligned": phrase(
        "In A @ B, A needs as many columns as B has rows. Look at the order of the factors, and "
        "for a missing .T."
    ),
    r"broadcast": phrase(
        "*, + and - work entry by entry, and match shapes from the last axis. Is a * meant as @? "
        "For one value per row, write v[:, None]."
    ),
    r"input array.* dimension": phrase(
        "np.hstack puts arrays side by side, and needs equally many rows. np.vstack, and "
        "np.concatenate with no `axis`, put them below each other."
    ),
    r"^AxisError|many indices|index to scalar"
    r"|(int|float)\d*' (has no len|object is not [si])": phrase(
        "This value has fewer axes than the line expects: it may be one number, or a vector and "
        "not a matrix. Print it just before this line."
    ),
    r"^IndexError.*out of bounds": phrase(
        "Indices run from 0 to the length minus 1. Does this index count the right thing? "
        "X.shape[0] is the number of rows, and X.shape[1] that of columns."
    ),
    r"valid indices|indices must be|as an integer": phrase(
        "An index or a count must be one whole number. / always gives a float, and // does not."
    ),
    r"Cannot cast ufunc": phrase(
        "This array holds integers, so it cannot take fractions in place. Start from floats, or "
        "write a = a + b."
    ),
    r"'numpy.ndarray' object has no attribute 'inv'": phrase(
        ".inv() is for sympy's matrices. For arrays, use np.linalg.solve or np.linalg.inv."
    ),
    r"'numpy.ndarray' object has no attribute '(append|index|count)'": phrase(
        "That is a method of lists. Use a list here, or convert the array with list(a)."
    ),
    r"'(list|tuple)' object has no attr|multiply sequence|operand type.*'list'"
    r"|concatenate list": phrase(
        "This is a list or a tuple, and not an array. Convert it with np.array first."
    ),
    r"Eigh?Result": phrase(
        "np.linalg.eig and eigh return a pair: the eigenvalues, and the eigenvectors."
    ),
    r"'(tuple|numpy.ndarray)' object is not callable": phrase(
        "An entry takes square brackets, as in a[i], and `shape` and `T` take none."
    ),
    r"unhashable type": phrase(
        "A row cannot be a key or go into a set. Make it a tuple: tuple(row)."
    ),
    r"Singular matrix|must be square": phrase(
        "This matrix has no inverse. Print it: has it the shape and all the terms that it should?"
    ),
}

_OF_PYTHON = {
    r"^SyntaxError: invalid (non-printable )?character.*U\+(FF|30|201)": phrase(
        "This is a full-width character, as a Chinese input method types it. Switch to English "
        "input, and type it again."
    ),
    r"^RecursionError": phrase(
        "The function calls itself without end. Is there a case in which it stops, and does "
        "every call get a smaller problem?"
    ),
    r"^(Type|Attribute)Error.*NoneType": phrase(
        "A value here is None, so look at the line that made it. A function with no `return` "
        "gives None. So do shuffle, sort and append, which change their data in place."
    ),
    r"values to unpack|cannot unpack non-iterable": phrase(
        "The names on the left do not match what is on the right. Print that value: is it a "
        "different kind of thing from the one that you expect?"
    ),
    r"has no attribute 'items'": phrase(
        "A dictionary is needed here, such as a Counter. What was passed?"
    ),
    r"unsupported operand|not supported between": phrase(
        "The two sides of this operator are different kinds of thing. Print each of them."
    ),
    r"^KeyError": phrase("The dictionary has no such key yet. Use d.get(key, 0), or set it first."),
    r"math domain error|expected a (positive|nonnegative) input": phrase(
        "A log was given 0 or less, or a root a negative number. Which case needs its own rule?"
    ),
    r"^ZeroDivisionError": phrase(
        "The divisor is 0 for this input. Is something empty that you count?"
    ),
    r"^OverflowError": phrase(
        "A power is too large for a float. Rearrange the formula to avoid it."
    ),
    r"positional argument": phrase(
        "Compare this call's arguments with those that the function takes."
    ),
}

ADVICE = _OF_NAMES | _OF_SYMBOLS | _OF_ARRAYS | _OF_PYTHON
# numpy's account of its own insides, and its advice, which is often not the cure.
_NOISE = re.compile(r", with gufunc signature \S+| Use a\.any\(\) or a\.all\(\)")


def with_advice(error: str, line: str = "") -> str:
    """The gist of an error, given as "Name: message", and below it what usually causes it."""
    error = " ".join(_NOISE.sub("", error[:1000]).split())
    gist = error if len(error) <= LONGEST_ERROR else f"{error[:LONGEST_ERROR]} ..."
    for symptom, advice in ADVICE.items():
        if re.search(symptom, f"{error}\n{line[:1000]}"):
            return f"{gist}\n{say(advice)}"
    return gist
