"""Find out, as a notebook runs, whether its answers come from an aid that the questions forbid.

The grader starts `watch` in the student's kernel. It notes each aid that the student's code calls,
through the `guards` that stand in front of every such function. If there was one, the notebook is
run again. Now the aids refuse, and `passing_over` leaves out the statements that needed them. What
a student worked out for themselves is still there afterwards, and what they borrowed is not.
"""

# These are aids under every rule. They are no names of packages, so none can clash with a rule's.
HELPER, PACKED, PROCESS = "<helper>", "<packed>", "<process>"
