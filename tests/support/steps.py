"""The steps that every run has, written out so that tests do not take them from the code under test."""

STEPS = ("scope", "inventory", "access", "loading", "execution", "result", "export")
