"""The routes that belong to no app."""

SHARED = """
home api-reference no-such-call demo-sign-in api:schema
"""
