"""A module for each kind of step that a run can have."""
