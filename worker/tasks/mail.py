"""Mail leaves from a worker, so a slow mail server holds up no request."""

from django.core.mail import EmailMessage

from mlcore.progress import Progress
from webapp.jobs.models import Job
from webapp.notices.models import Notice
from worker.registry import every, handles


@handles("mail")
def send_mail(job: Job, progress: Progress) -> None:
    mail = job.payload
    headers = {"Auto-Submitted": "auto-generated"}
    EmailMessage(mail["subject"], mail["body"], to=[mail["to"]], headers=headers).send()
    with job.finishing():
        # A body may hold a link that signs someone in.
        Job.objects.filter(pk=job.pk).update(payload={})


@every(hours=24)
def forget_old_notices() -> None:
    Notice.objects.expired().delete()
