"""A GPU's error during a run goes to the provider, whether or not anyone reads the run."""

from acceptance.models import Question, Run
from common.verdicts import Finding
from orders.access import add_order_history


def put_to_provider(run: Run, finding: Finding) -> None:
    """As a question from whoever started the run. One that is still open is not asked again."""
    text = f"Rackproof noticed this during a run: {finding.reason} Is the hardware at fault?"
    if run.started_by is None or run.order.questions.filter(text=text, answer=None).exists():
        return
    question = Question.objects.create(
        order=run.order,
        run=run,
        check_key=finding.key,
        subject=f"GPU errors during {run}",
        expected=finding.expected,
        observed=finding.observed,
        text=text,
        asked_by=run.started_by,
    )
    summary = f"Asked the provider about {question}: {finding.reason}"
    add_order_history(run.order, None, "question.asked", summary, link=question.get_absolute_url())
