"""`access`: the right user reaches the right host, paths and secrets."""

from collections import Counter
from collections.abc import Iterable

from acceptance.manifest import check_key
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Shape, Unusable, read, require_completed, shell_trouble
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import step_for
from remote.steps import Outcome, Step

MAIN = Check("access-workdir", "Working folder", "Commands can start in the manifest's folder and environment")


class _Access(Shape):
    user: str
    host: str
    workdir: str
    shell_problems: dict[str, str]
    paths: list[str]  # for each path that was asked about, why it could not be used, or nothing
    secrets: list[bool]


def request(context: RunContext, done: Done) -> Step:
    manifest = context.manifest
    paths = [[path, mode] for path, mode in manifest.access.paths.items()]
    return step_for(context, "access", {"paths": paths, "secrets": list(manifest.secrets)})


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    manifest = context.manifest
    seen = read(outcome, "access", _Access)
    if (len(seen.paths), len(seen.secrets)) != (len(manifest.access.paths), len(manifest.secrets)):
        raise Unusable("The host did not answer for every path and secret.")

    user, who = Check("access-user", "User", manifest.access.user or ""), f"{seen.user} on {seen.host}"
    if not user.expected:
        findings = [user.recorded(who)]
    elif user.expected == seen.user:
        findings = [user.passed(who)]
    else:
        findings = [user.failed(f"Commands run as {seen.user}, not {user.expected}.", who)]

    trouble = shell_trouble(seen.shell_problems)
    findings.append(MAIN.failed(trouble, seen.workdir) if trouble else MAIN.passed(seen.workdir))

    path_keys, secret_keys = _keys("access-path", manifest.access.paths), _keys("access-secret", manifest.secrets)
    for (path, mode), problem in zip(manifest.access.paths.items(), seen.paths, strict=True):
        verb = "written" if mode == "write" else "read"
        check = Check(path_keys[path], f"Path {path}", f"Can be {verb}")
        if problem:
            findings.append(check.failed(f"{path} cannot be {verb} by {seen.user}: {problem}.", problem.capitalize()))
        else:
            findings.append(check.passed(f"{verb.capitalize()} by {seen.user}"))

    for name, present in zip(manifest.secrets, seen.secrets, strict=True):
        check = Check(secret_keys[name], f"Secret {name}", "Set on the host")
        where = manifest.secrets_file or "a `secrets_file`"
        reason = f"{name} is unset or empty. Set it in the login shell or in {where}."
        findings.append(check.passed("Set") if present else check.failed(reason, "Not set"))
    return StepResult(name="access", findings=tuple(findings), facts={"user": seen.user, "host": seen.host})


def _keys(prefix: str, names: Iterable[str]) -> dict[str, str]:
    """A key ignores case, but `Data` and `data` are two paths."""
    keys, taken = {}, Counter[str]()
    for name in sorted(names):
        key = check_key(prefix, name)
        keys[name] = f"{key}---{taken[key]}" if taken[key] else key
        taken[key] += 1
    return keys


KIND = StepKind(
    name="access",
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Are the user, folders and secrets there?",
    decision="Fix access before importing data.",
    advice="Fix the user, folder or secret that is named, then run again.",
    needs=("setup",),
)
