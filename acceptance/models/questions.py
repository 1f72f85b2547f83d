"""Questions to the provider."""

from django.db import models
from django.urls import reverse

from acceptance.models.runs import Run
from accounts.models import User
from common.models import AppendOnly
from orders.models import Order


class Question(AppendOnly):
    """A question to the provider. One about a check carries what was expected and observed."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="questions")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="questions")
    check_key = models.CharField(max_length=140, blank=True)
    subject = models.TextField()
    expected = models.TextField(blank=True)
    observed = models.TextField(blank=True)
    text = models.TextField()
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.subject

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.pk])


class Answer(AppendOnly):
    question = models.OneToOneField(Question, models.PROTECT, related_name="answer")
    text = models.TextField()
    answered_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"answer to {self.question}"
