"""Decide what code is run for each cell of a rebuilt notebook, and where.

`prepare` makes the job, and each of the other files takes one of its decisions.
"""
