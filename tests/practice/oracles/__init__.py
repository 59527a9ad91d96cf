"""For each skill, a file of the same name that solves its tasks in another way.

`solve(blanks)` reads only the blanks that the task's statement shows. It gives the answers to the
steps, in order, and the value of each symbol that the texts use, by its TeX. Where many answers
are right, it gives a function that says whether one is.
"""
