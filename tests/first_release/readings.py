"""Read back a model and a gradebook. The earlier releases and today's code all run this."""

import sqlite3
from contextlib import closing

import numpy as np
from scipy.sparse import issparse

FITTED = [
    *("class_weight_", "classes_", "coef_", "dual_coef_", "fit_status_", "intercept_"),
    *("n_features_in_", "n_iter_", "n_support_", "shape_fit_", "support_", "support_vectors_"),
]


def of_model(model, X):
    """All that a fitted SVC says about itself and about the rows of X, as plain lists."""
    found = {name: getattr(model, name) for name in FITTED if hasattr(model, name)}
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            found[method] = getattr(model, method)(X)
    for pair, solution in enumerate(model.solutions_):
        found[f"alpha {pair}"], found[f"b {pair}"] = solution.alpha, solution.b
    return {
        name: np.asarray(value.toarray() if issparse(value) else value).tolist()
        for name, value in found.items()
    }


def marks(course):
    """Every score and comment in nbgrader's own tables, by student and then by cell."""
    joins = """
        JOIN base_cell cell ON cell.id = cell_id
        JOIN submitted_notebook notebook ON notebook.id = entry.notebook_id
        JOIN submitted_assignment work ON work.id = notebook.assignment_id
    """
    columns = {
        "grade": "auto_score, manual_score, extra_credit, needs_manual_grade",
        "comment": "manual_comment",
    }
    found = {}
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        for table, wanted in columns.items():
            query = f"SELECT student_id, cell.name, {wanted} FROM {table} entry {joins}"
            for student, cell, *values in database.execute(query):
                entry = found.setdefault(student, {}).setdefault(cell, {})
                entry.update(zip(wanted.split(", "), values, strict=True))
    return found
