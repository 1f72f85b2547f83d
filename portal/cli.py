"""The `rackproof` command. Each subcommand lives in `portal.commands`, and is loaded only when it is called."""

import argparse
import difflib
import importlib
import os
import sys
from importlib.metadata import version
from typing import NoReturn

from common.errors import Problem
from common.text import printable

# By heading: a command's name, its function in `portal.commands`, and what it does.
GROUPS = {
    "run a portal": {
        "demo": ("demo.main", "Start the whole portal with sample data and simulated GPU hosts."),
        "serve": ("serve.main", "Serve the portal."),
        "worker": ("worker.main", "Run checks for a portal that uses Redis."),
        "backup": ("backup.main", "Save the database, files and keys in one archive."),
        "restore": ("restore.main", "Restore a backup into an empty installation."),
        "manage": ("manage.main", "Run one of Django's management commands."),
    },
    "work with no portal": {
        "inspect": ("inspect.main", "Test this machine's GPUs, or judge saved tool output."),
        "init": ("init.main", "Draft a manifest from the repository in this folder."),
        "check": ("check.main", "Run a manifest on this machine, with no server."),
        "read": ("read.main", "Read GPU tool output or a package list."),
        "verify": ("verify.main", "Check a signed record offline."),
        "manifest-schema": ("fetching.manifest_schema", "Print the manifest's JSON Schema, for editors."),
    },
    "qualify on a portal (set RACKPROOF_URL and RACKPROOF_TOKEN)": {
        "run": ("running.run", "Push a manifest, start a run and watch it to its end."),
        "push": ("running.push", "Store a manifest as an environment's next version."),
        "start": ("running.start", "Start a run, and print its id."),
        "watch": ("running.watch", "Follow a run to its end, or show one that has ended."),
        "rebuild": ("running.rebuild", "Run the reference again, as on a new host, against its own results."),
        "remove-builds": ("running.remove_builds", "Remove the builds that nothing needs from the host."),
        "cancel": ("running.cancel", "Cancel a run."),
        "retrieve": ("retrieve.main", "Download a folder from the rented host, verified by hash."),
    },
    "decide on a portal": {
        "review": ("deciding.review", "Review a check, or sign off a loosened criterion."),
        "accept-gap": ("deciding.accept_gap", "Sign for going on despite a check."),
        "accept": ("deciding.accept", "Accept a run."),
        "reject": ("deciding.reject", "Reject a run."),
        "adopt": ("deciding.adopt", "Make an accepted run's version the reference for named tasks."),
        "decline": ("deciding.decline", "Decline to adopt an accepted run."),
        "rollback": ("deciding.rollback", "Restore the adoption before the current one."),
        "reassign": ("deciding.reassign", "Give a check of a run another owner, by e-mail address."),
        "assign-owner": ("deciding.assign_owner", "Name an order's acceptance or switch owner, by e-mail address."),
    },
    "ask a portal": {
        "orders": ("asking.orders", "List your orders."),
        "runs": ("asking.runs", "List an environment's runs."),
        "reference": ("asking.reference", "Print a task's reference, now or at a date."),
        "record": ("fetching.record", "Download an accepted run's record."),
        "requirements": ("fetching.requirements", "Print the packages that a run found, as a requirements file."),
        "signing-key": ("fetching.signing_key", "Download the public key that verifies records."),
    },
    "staff: the fleet": {
        "fleet": ("staff_fleet.fleet", "List units or GPUs, with their states and latest results."),
        "import-fleet": ("staff_fleet.import_fleet", "Add units and hosts from a CSV file."),
        "quarantine": ("staff_fleet.quarantine", "Keep a unit's GPUs from customers."),
        "release-gpus": ("staff_fleet.release_gpus", "Release a unit's GPUs from quarantine."),
        "retire": ("staff_fleet.retire", "Take a unit or a host out of service."),
        "bring-back": ("staff_fleet.bring_back", "Put a retired unit or host back in service."),
        "hosts": ("staff_hosts.hosts", "List hosts."),
        "add-host": ("staff_hosts.add_host", "Add a host, and print the key to install on it."),
        "test-host": ("staff_hosts.check_host", "Test the connection to a host."),
        "enrolment": ("staff_hosts.enrolment", "Make, list or revoke the command that enrols many machines."),
        "enrolled": ("staff_hosts.enrolled", "List the machines that enrolled, or add them as hosts."),
        "tunnel": ("staff_hosts.tunnel", "Set up, or show, the tunnel of a host behind NAT."),
    },
    "staff: inspections": {
        "inspect-units": ("staff_inspections.inspect_units", "Inspect units live, into their draft reports."),
        "add-evidence": ("staff_inspections.add_evidence", "Import saved tool output into a unit's draft report."),
        "edit-draft": ("staff_inspections.edit_draft", "Record what you saw in a unit's draft report."),
        "issue-report": ("staff_inspections.issue_report", "Freeze and sign a unit's draft report."),
        "report": ("staff_inspections.report", "Show or download a unit's current report."),
    },
    "staff: rentals": {
        "confirm-payment": ("staff_rentals.confirm_payment", "Confirm an order's payment."),
        "deliver": ("staff_rentals.deliver", "Hand over a host, and start the clock."),
        "replace-host": ("staff_rentals.replace_host", "Move a rental to another host."),
        "end-rental": ("staff_rentals.end_rental", "End a rental now."),
        "reclaims": ("staff_rentals.reclaims", "List what is owed before machines are rented again."),
        "reclaim": ("staff_rentals.reclaim", "Record the steps of an order's reclaim."),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    name = argv[0] if argv and argv[0] in COMMANDS else _help_or_refuse(argv)
    where, summary = COMMANDS[name]
    module, function = where.split(".")
    try:
        command = getattr(importlib.import_module(f"portal.commands.{module}"), function)
        # An abbreviated option would stop working once a later release adds one that starts alike.
        parser = argparse.ArgumentParser(prog=f"rackproof {name}", description=summary, allow_abbrev=False)
        return int(command(parser, argv[1:]))
    except Problem as problem:
        print(f"rackproof {name}: {printable(problem.message)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
        return 141


def _help_or_refuse(argv: list[str]) -> NoReturn:
    listing = [
        "\n".join([f"{heading}:", *(f"  {name:<17}{summary}" for name, (_, summary) in group.items())])
        for heading, group in GROUPS.items()
    ]
    parser = argparse.ArgumentParser(
        prog="rackproof",
        usage="rackproof COMMAND [--help] ...",
        description="\n\n".join(["Rent out GPU machines and prove that they work.", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rackproof {version('rackproof')}")
    parser.parse_known_args(argv[:1])
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(2)
    close = difflib.get_close_matches(argv[0], COMMANDS, 1)
    advice = f"Did you mean `rackproof {close[0]}`?" if close else "`rackproof --help` lists them."
    parser.error(f"the first word must be a command. {advice}")
