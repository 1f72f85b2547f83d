"""Signing in: by password, with a second factor, or through the operator's provider."""
