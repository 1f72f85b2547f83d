"""One judge for each kind of criterion. Each has `expected(rule)`, a sentence, and `judge(rule, case)`.

One that looks at all of a workload's repeats together has `judge_repeats(rule, cases)` instead.
"""
