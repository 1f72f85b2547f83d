"""`rackproof verify`: check a signed record with no server, database or network."""

import json
from argparse import ArgumentParser
from typing import Any

from common.envelopes import NotGenuine, key_id, open_envelope
from common.errors import BadInput, TooLarge
from common.text import decode, printable
from portal.client.files import read_file
from portal.client.output import one_line, show

MAX_BYTES = 64 * 1024 * 1024
CAVEAT = "A signature proves what was recorded, not that the host told the truth."


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = f"Exit 0: genuine. 1: not genuine. 2: bad input. {CAVEAT}"
    parser.add_argument("record", metavar="RECORD", help="an acceptance record or inspection report; - reads stdin")
    parser.add_argument("--key", required=True, metavar="PUBLIC_KEY_PEM", help="a file with the portal's public key")
    parser.add_argument("--json", action="store_true", help="print the whole signed statement")
    options = parser.parse_args(argv)
    envelope, key = _parse(_read(options.record), options.record), _read(options.key)
    try:
        statement = open_envelope(envelope, key)
    except NotGenuine as reason:
        report: dict[str, Any] = {"genuine": False, "reason": str(reason)}
        text = f"Not genuine. {reason}"
    else:
        report = {"genuine": True, "key_id": key_id(key), "statement": statement}
        text = _describe(statement, report["key_id"])
    show(json.dumps(report, indent=2) if options.json else text)
    return 0 if report["genuine"] else 1


def _read(name: str) -> str:
    if name.lstrip().startswith("-----BEGIN"):
        raise BadInput("unreadable", "Save the key in a file, and give that file's name.")
    data = read_file(name, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise TooLarge("too_large", f"{name} is larger than {MAX_BYTES >> 20} MiB, so it is no record or key.")
    return decode(data)


def _parse(text: str, name: str) -> Any:
    if text.startswith("%PDF"):
        raise BadInput("not_a_record", f"{name} is a PDF. Download the signed record, a JSON file, from the same page.")
    try:
        return json.loads(text, object_pairs_hook=_unambiguous)
    except json.JSONDecodeError as error:
        raise BadInput("not_a_record", f"{name} is not JSON, or is cut short: see line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise BadInput("not_a_record", f"{name} is not a signed record.") from None


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With two payloads, another program might read the one that was not checked."""
    if len(found := dict(pairs)) < len(pairs):
        raise BadInput("not_a_record", "The record holds one key twice, so it can be read in two ways.")
    return found


def _describe(statement: dict[str, Any], signer: str) -> str:
    predicate = statement["predicate"]
    lines = [f"Genuine. {one_line(predicate['title'])}", f"Signed with key {signer}"]
    if predicate["simulated"]:
        lines.append("SIMULATED: this record comes from simulated GPUs and says nothing about real hardware.")
    digests = [[subject["name"], subject["digest"]["sha256"]] for subject in statement["subject"]]
    return "\n".join([*lines, "", *_table(predicate["summary"]), "", "Bound by SHA-256:", *_table(digests), "", CAVEAT])


def _table(rows: list[list[str]]) -> list[str]:
    """Every line is indented, so that nothing a user wrote can pose as this command's own words."""
    width = min(max((len(one_line(label)) for label, _ in rows), default=0), 32)
    return [
        f"  {'' if number else one_line(label):<{width}}  {line}".rstrip()
        for label, text in rows
        for number, line in enumerate(printable(text).splitlines() or [""])
    ]
