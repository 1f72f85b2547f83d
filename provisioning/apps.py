from django.apps import AppConfig


class ProvisioningConfig(AppConfig):
    name = "provisioning"

    def ready(self) -> None:
        from orders.whose_turn import AMENDMENTS
        from provisioning import jobs, turns
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS[jobs.KIND] = jobs.ProvisioningJob
        AMENDMENTS.update(turns.AMENDMENTS)
