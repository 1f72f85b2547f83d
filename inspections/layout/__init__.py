"""How a report's document is shown, on its page, as a PDF or in a terminal. Nothing here needs a portal."""

from pathlib import Path

TEMPLATE = Path(__file__).with_name("report.typ")
