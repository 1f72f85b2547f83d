"""nvbandwidth, as text or JSON. It does not say whether it verified its copies, so only bad news is read."""

import re

from inspections.observations import Reading
from inspections.readers import tool_errors, values
from inspections.readers.scrollback import Passage

_WRONG = re.compile(r"Invalid\s+value\s+when\s+checking\s+the\s+pattern|h_errorFlag\s+==\s+0")
_SIGN = re.compile(rf'nvbandwidth Version:|"nvbandwidth" ?:|Running \w{{1,60}}_memcpy_\w|{_WRONG.pattern}')
_FAILURE = re.compile(r'(?:\[(?:CUDA_ERROR_|cudaError)|NVML_ERROR: |ASSERT in |\bERROR: |"error" ?: )[^\n]{0,200}')
_RESULT = re.compile(r'\bSUM \w|"sum" ?:')
_ENDED = re.compile(rf"{_RESULT.pattern}|Waiv(?:ed|ing)")


def read(passage: Passage) -> values.Found:
    text = passage.text
    sign = _SIGN.search(text) if any(word in text for word in ("nvbandwidth", "memcpy", "pattern")) else None
    if not sign:
        return []
    reading = Reading(format="nvbandwidth", vendor="nvidia")
    if _WRONG.search(text):
        reading.wrong = 1  # it stops at the first
    elif failure := _FAILURE.search(text, sign.start()):
        reading.failure = " ".join(failure[0].split())
        reading.could_not_run = tool_errors.could_not_run(failure[0], worked=bool(_RESULT.search(text)))
    elif not _ENDED.search(text, max(text.rfind("Running "), sign.start())):
        values.mark_cut(reading, "The log ends before the last test's result.")
    return [(sign.start(), reading)]
