import pytest

RESULTS = {"identifiers": {"files": "*.json", "expect": ["a", "b"]}}
SOUND = {"a.json": "1", "b.json": "2"}


def command(run, **options):
    return {"command": {"run": run, **options}}


@pytest.mark.parametrize(
    "rule, verdict, words",
    [
        (command('test -s "$RACKPROOF_OUTPUT/a.json" && test -d home'), "passed", ""),
        (command("echo checksum is wrong; exit 3"), "failed", "Its last line: checksum is wrong"),
        (command("echo no reference; exit 77"), "not_checked", "Its last line: no reference"),
        (command('rm "$RACKPROOF_OUTPUT/a.json"; exit 77'), "failed", "changed a.json"),
        (command("false | cat"), "failed", "exited 1"),
        (command("sleep 60", timeout="1s"), "failed", "was stopped at its time limit"),
    ],
)
def test_it_must_exit_zero(check, rule, verdict, words):
    finding = check(SOUND, rule).finding
    assert finding.verdict == verdict
    assert words in finding.reason


def test_a_command_cannot_supply_a_missing_result(check):
    first, second = check({"a.json": "1"}, command('touch "$RACKPROOF_OUTPUT/b.json"'), RESULTS).step.findings
    assert (second.verdict, second.reason) == ("failed", "1 of 2 results; b is missing")
    assert first.verdict == "failed"
    assert "The command changed b.json" in first.reason


@pytest.mark.parametrize(
    "run, verdicts",
    [
        ("cat a.json > report.txt", ["passed", "passed", "passed"]),
        ("rm a.json", ["failed", "not_checked", "passed"]),
        ("touch -r a.json then; printf 9 > a.json; touch -r then a.json", ["failed", "not_checked", "passed"]),
    ],
)
def test_a_command_may_add_a_report_but_not_alter_results(check, run, verdicts):
    judged = check(SOUND, command(f'cd "$RACKPROOF_OUTPUT"; {run}'), command("true"), RESULTS)
    assert [finding.verdict for finding in judged.step.findings] == verdicts


def test_a_command_is_not_run_in_the_wrong_environment(check):
    verdict, reason = check(SOUND, command("true"), activate="source gone/bin/activate").said
    assert verdict == "not_checked"
    assert "activate" in reason
