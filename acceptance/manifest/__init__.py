"""The manifest: what an environment holds, what it runs, and the criteria written before it runs."""

from acceptance.manifest.criteria import (
    CommandRule,
    Criterion,
    FilesRule,
    IdenticalRule,
    IdentifiersRule,
    ImagesRule,
    ReviewRule,
    Rule,
    check_key,
)
from acceptance.manifest.errors import LineError, ManifestError
from acceptance.manifest.loader import load_manifest
from acceptance.manifest.measures import ArraysRule, DurationRule, NumberRule, ValueRule
from acceptance.manifest.schema import Export, Loading, Manifest, json_schema
from acceptance.manifest.source import read_source

__all__ = [
    "ArraysRule",
    "CommandRule",
    "Criterion",
    "DurationRule",
    "Export",
    "FilesRule",
    "IdenticalRule",
    "IdentifiersRule",
    "ImagesRule",
    "LineError",
    "Loading",
    "Manifest",
    "ManifestError",
    "NumberRule",
    "ReviewRule",
    "Rule",
    "ValueRule",
    "check_key",
    "json_schema",
    "load_manifest",
    "read_source",
]
