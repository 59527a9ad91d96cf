"""Say how a wrong answer differs from the right one, when no named mistake fits.

differences compares results, experiments calls a function with other arguments, and terms alters a
formula. Each gives findings, which become sentences only when a check has failed for good.
"""
