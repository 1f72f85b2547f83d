"""The kinds of job on a delivered host: what each asks for, keeps and announces."""
