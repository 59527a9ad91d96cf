"""Say how a wrong answer differs from the right one, when no named mistake fits.

differences compares results, and experiments gives a function other arguments. Both lead to
findings, as _symbolic.terms does for a formula, and `run` turns those into sentences.
"""
