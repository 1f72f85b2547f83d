"""What each release stored, which every later one must open. A released sample is never changed or made again."""

from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
PASSWORD = "a sample pass phrase"
