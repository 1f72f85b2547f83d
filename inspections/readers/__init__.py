"""Recognise GPU tool output and package lists by content."""
