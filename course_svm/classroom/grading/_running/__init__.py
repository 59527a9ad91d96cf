"""Run a job: one of the `pools` calls `execute`, which gets its `kernels` from the `sandbox`.

Every forked kernel imports this file, so it imports nothing.
"""
