"""Setting up and running the portal."""

SHARED = """
first-staff
"""
