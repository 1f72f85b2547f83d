from acceptance.steps.kinds import execution, scope
from acceptance.steps.kinds.gpu_use import judge_gpu_use
from common.verdicts import Verdict
from remote.job_kinds import JOB_KINDS
from remote.jobs import create_job
from remote.simulated.gpus import sound
from tests.remote.script import Script
from tests.support.jobs import run_to_end


def test_the_bundled_pynvml_finds_the_login_shells_nvml(db, openssh, ssh_host, cast, nvml, context_for, monkeypatch):
    machine = sound("ordered", 2)
    openssh.set_environment(nvml(machine))
    context = context_for(machine, run="simulated-gpu-job true", gpus=2)
    script = Script()
    script.steps = [scope.request(context, {}), execution.request(context, {})]
    monkeypatch.setitem(JOB_KINDS, "script", lambda: script)

    run_to_end(create_job(kind="script", plan=script.plan, host=ssh_host, team=cast.team).pk)

    scoped, executed = script.stored
    assert scope.judge(context, {}, scoped).verdict is Verdict.PASSED
    use = judge_gpu_use(context, {}, executed)
    assert (use.verdict, use.reason, use.observed.endswith("seen through NVML")) == (Verdict.PASSED, "", True)
