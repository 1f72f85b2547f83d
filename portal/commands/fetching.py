"""`rackproof record`, `requirements`, `signing-key` and `manifest-schema`: files to keep."""

import hashlib
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from common.errors import BadInput
from portal.client.arguments import add_run, perform, run_id
from portal.client.connection import Portal
from portal.client.exits import Declined, Exit
from portal.client.files import save
from portal.client.output import show, show_json

_RECORDS = {
    "signed": ("record/", "application/json"),
    "pdf": ("record/pdf/", "application/pdf"),
    "evidence": ("record/evidence/", "application/json"),
}


def record(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Only an accepted run has a record. Check a signed one with `rackproof verify`."
    add_run(parser)
    parser.add_argument(
        "--format", choices=list(_RECORDS), help="default: pdf for an --output that ends in .pdf, else signed"
    )
    _add_output(parser)

    def act(portal: Portal, options: Namespace) -> int:
        kind = options.format or ("pdf" if options.output and options.output.suffix.lower() == ".pdf" else "signed")
        if not options.output and ((kind != "signed" and sys.stdout.isatty()) or (kind == "pdf" and options.json)):
            raise BadInput("no_output", "Name a file for it with --output.")
        path, media_type = _RECORDS[kind]
        data = portal.download(f"runs/{options.run}/{path}", media_type)
        if options.output:
            _keep(options, data)
        elif kind == "signed":
            show_json(json.loads(data))
        else:
            sys.stdout.buffer.write(data)
        return Exit.OK

    return perform(parser, argv, act)


def requirements(parser: ArgumentParser, argv: list[str]) -> int:
    add_run(parser)
    _add_output(parser)

    def act(portal: Portal, options: Namespace) -> int:
        data = portal.download(f"runs/{options.run}/requirements/", "text/plain")
        if options.output:
            _keep(options, data)
        elif options.json:
            show_json({"requirements": data.decode()})
        else:
            show(data.decode().removesuffix("\n"))
        return Exit.OK

    return perform(parser, argv, act)


def signing_key(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Needs no token, except with --run. Keep the key: one fetched beside a record proves less."
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--key-id", metavar="ID", help="this key, which may be retired (default: the current one)")
    which.add_argument("--run", type=run_id, help="the key that signed this run's record")
    _add_output(parser)

    def act(portal: Portal, options: Namespace) -> int:
        wanted = options.key_id
        if options.run:
            wanted = portal.get(f"runs/{options.run}/record/")["signatures"][0]["keyid"]
        keys = portal.each("signing-keys/")
        key = next((key for key in keys if (key["key_id"] == wanted if wanted else key["current"])), None)
        if key is None:
            raise Declined("not_found", "The portal has no such key.")
        if options.output:
            _keep(options, key["public_key_pem"].encode())
        elif options.json:
            show_json(key)
        else:
            show(key["public_key_pem"].rstrip())
        return Exit.OK

    return perform(parser, argv, act, needs_token=lambda options: bool(options.run))


def manifest_schema(parser: ArgumentParser, argv: list[str]) -> int:
    from acceptance.manifest import json_schema  # slow to import, and the other commands do not need it

    parser.epilog = "Needs no portal. A portal serves its own at /api/v1/manifest-schema/."
    parser.allow_abbrev = False
    parser.add_argument("--json", action="store_true", help="the schema is JSON in any case")
    _add_output(parser)
    options = parser.parse_args(argv)
    if options.output:
        _keep(options, json.dumps(json_schema(), indent=2).encode() + b"\n")
    else:
        show_json(json_schema())
    return Exit.OK


def _add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")


def _keep(options: Namespace, data: bytes) -> None:
    save(options.output, data)
    if options.json:
        show_json({"file": str(options.output), "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()})
