"""A run as JUnit XML: a suite for each step and a case for each check.

Viewers show a skipped case in a green report, so a required check that was not checked or needs review is a failure.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from common.text import printable
from common.verdicts import Verdict
from portal.client import gate
from portal.client.files import save

_WHOLE = "The run is a full, finished pass"
_FACTS = ("id", "order", "environment", "version", "manifest_sha256", "state", "verdict", "simulated")


def reserve(path: Path) -> None:
    """A command that gets no further must not leave an earlier, green report behind."""
    root = Element("testsuites", name="rackproof")
    case = _case(SubElement(root, "testsuite", name="run"), _WHOLE)
    SubElement(case, "error", type="no_result", message="The command ended before it had a result. See its output.")
    save(path, _finished(root))


def write(path: Path, run: gate.Run) -> None:
    save(path, as_xml(run))


def as_xml(run: gate.Run) -> bytes:
    root = Element("testsuites", name="rackproof (simulated GPUs)" if run.get("simulated") else "rackproof")
    whole = SubElement(root, "testsuite", name="run")
    properties = SubElement(whole, "properties")
    for name in _FACTS:
        if name in run:
            SubElement(properties, "property", name=name, value=_text(str(run[name])))
    case = _case(whole, _WHOLE + " (simulated GPUs)" * bool(run.get("simulated")))
    if objections := gate.objections(run):
        failure = SubElement(case, "failure", type="not_passed", message=_text(" ".join(objections)))
        failure.text = _text("\n".join(objections))
    for step in gate.shown_steps(run):
        suite = SubElement(root, "testsuite", name=_text(step["name"]))
        for check in step["checks"]:
            _check(suite, check, passed=check["verdict"] == Verdict.PASSED)
        if not step["checks"]:
            SubElement(_case(suite, step["name"]), "failure", type="not_checked", message="Not checked.")
    if run.get("loosened"):
        suite = SubElement(root, "testsuite", name="loosened")
        for check in run["loosened"]:
            counts = {"required": check["required"] and not run.get("trial")}
            _check(suite, {**check, **counts}, passed=False, required=not gate.is_settled(check))
    return _finished(root)


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=f"rackproof.{suite.get('name')}", name=_text(name))


def _check(suite: Element, check: Mapping[str, Any], *, passed: bool, required: bool = True) -> None:
    case = _case(suite, check["name"])
    evidence = _text("\n".join(f"{part.capitalize()}: {check[part]}" for part in ("expected", "observed", "reason")))
    said = _text(f"{check['verdict'].replace('_', ' ').capitalize()}: {check['reason']}")
    if passed:
        # Jenkins and GitLab read this mark in a case's output as the name of a file to publish.
        SubElement(case, "system-out").text = evidence.replace("[[ATTACHMENT|", "[ [ATTACHMENT|")
    elif required and check["required"]:
        SubElement(case, "failure", type=_text(check["verdict"]), message=said).text = evidence
    else:
        SubElement(case, "skipped", message=f"{'Not required' if required else 'Signed off'}. {said}")


def _text(text: str) -> str:
    """XML 1.0 has no way to write most control characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _finished(root: Element) -> bytes:
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, *root):
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in counts.items()}
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
