"""Python's own words for many slips do not tell a beginner what to change."""

import re

# A symptom is sought in the error, followed by the line that raised it. The first match counts.
ADVICE = {
    r"^TypeError.*(for \^|bitwise_xor)": "In Python a power is written with **, and not with ^.",
    r"name '[A-J]+' is not defined": (
        'If these are the letters of options or steps, put them in quotes, as in "XY".'
    ),
    r"name '(np|sp)' is not defined": "Run the cells at the top of the notebook, which import it.",
    r"name '(sqrt|exp|log|log2|sin|cos|pi)' is not defined": (
        "Put np. before this name, or sp. if you are working with symbols."
    ),
    r"'(Symbol|Add|Mul|Pow)' object is not callable": "A product needs its *, as in a * (b + c).",
    r"type (Symbol|Add|Mul|Pow) which has no callable": (
        "numpy's functions need numbers. For symbols use sympy's, such as sp.exp and sp.log."
    ),
    r"'(Symbol|Add)' object cannot be interpreted as an integer[\s\S]*\brange\(": (
        "`range` needs a number, and a symbol has no value to count to. Write a formula with no "
        "loop. A sum of a[i] from 1 to n is sp.Sum(a[i], (i, 1, n))."
    ),
    r"'Symbol' object cannot be interpreted as an integer": (
        "numpy's functions need numbers, and cannot read a matrix symbol. "
        "Write a formula, with @ for a product of matrices, .T for a transpose and .inv() for "
        "an inverse."
    ),
    r"Cannot convert expression to float": (
        "The math module and float() need numbers. For symbols use sympy's functions, such as "
        "sp.exp, sp.log and sp.sqrt."
    ),
    r"Mix of Matrix and Scalar symbols": (
        "A number cannot be added to a matrix. Which matrix should that number multiply?"
    ),
    r"Invalid parameter '\w+' for estimator Pipeline": (
        'In a pipeline, the name of a setting begins with its step and two underscores: "svc__C".'
    ),
    r"'numpy.ndarray' object has no attribute 'inv'": (
        ".inv() is for sympy's matrices. For arrays, use np.linalg.solve or np.linalg.inv."
    ),
    r"^RecursionError": (
        "The function calls itself without end. Is there a case in which it stops, and does "
        "every call get a smaller problem?"
    ),
    r"boolean index did not match": (
        "A mask needs one entry for each row, so look at the line that made it. X[:, j] is a "
        "column, and X[j] is a row. If you cut X, did you cut y in the same way?"
    ),
    r"out of bounds for axis \d+ with size 0|zero-size array|of an empty sequence": (
        "An array has become empty. Print it just before this line, and look at how it was cut."
    ),
    r"truth value of an array with more than one": (
        "Comparing arrays gives one answer per entry, but `if`, `and`, `or`, `min` and `max` need "
        "a single one. Write (a == b).all() for every entry, or (a == b).any() for at least one."
    ),
    r"Cannot interpret '\d+' as a data type": (
        "A shape is one argument, in brackets of its own: np.zeros((rows, columns))."
    ),
    r"stack\(\) takes 1 positional|scalar index[\s\S]*\bnp\.concatenate\(": (
        "The arrays to be joined go in one list, as in np.hstack([A, B])."
    ),
    r"(converted to a scalar index|interpreted as an integer|^AxisError)[\s\S]*\bnp\.(max|min)\(": (
        "The second argument of np.max and np.min is an axis. To compare two things entry by "
        "entry, use np.maximum or np.minimum."
    ),
    r"^(Type|Attribute)Error.*NoneType": (
        "A value here is None, so look at the line that made it. A function with no `return` "
        "gives None. So do shuffle, sort and append, which change their data in place."
    ),
}


def with_advice(error: str, line: str = "") -> str:
    """An error, given as "Name: message", and below it what usually causes that error."""
    for symptom, advice in ADVICE.items():
        if re.search(symptom, f"{error}\n{line}"):
            return f"{error}\n{advice}"
    return error
