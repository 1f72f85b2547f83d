"""One judge for each kind of criterion. Each has `expected(rule)`, a sentence, and `judge(rule, case)`."""
