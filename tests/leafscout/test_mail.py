"""Notices on their way from EMAIL_URL to a real SMTP server, on loopback."""

import ssl
from contextlib import contextmanager
from email import message_from_bytes, policy

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.fixtures.server import leafscout
from tests.fixtures.services import free_port

# aiosmtpd warns of its own attribute, and does not count implicit TLS as TLS.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")

TEXT = "Ржавчина in North 🌱"
NOTIFY = f"""
from webapp.accounts.models import User
from webapp.jobs.models import Job
from webapp.notices.sending import notify
from worker.registry import load_tasks
from worker.job_runner import drain

Job.objects.all().delete()
notify([User.objects.get_or_create(username="ana", email="ana@example.org")[0]], {TEXT!r}, "/alerts/")
load_tasks()
drain("general", "tests")
job = Job.objects.get()
print(job.state, job.error)
"""


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        envelope.encrypted = server.transport.get_extra_info("ssl_object") is not None
        self.append(envelope)
        return "250 OK"


def check_password(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"farm", b"p@ss"), handled=False)


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@contextmanager
def mail_server(security, authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    options = {
        "plain": {},
        "starttls": {"tls_context": context},
        "implicit": {"ssl_context": context},
    }[security]
    signing_in = {"authenticator": check_password, "auth_required": True, "auth_require_tls": False}
    server = Controller(
        Inbox(), "127.0.0.1", free_port(), server_hostname="mail.test", **signing_in, **options
    )
    server.start()
    try:
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def send(tmp_path_factory, authority):
    """send(scheme, server) mails a notice as a worker does, and gives its job's state and error."""
    home = tmp_path_factory.mktemp("home")
    assert leafscout(home, "migrate").returncode == 0
    authority.cert_pem.write_to_path(trusted := home / "authority.pem")

    def sent(scheme, server, password="p%40ss"):
        settings = {
            "EMAIL_URL": f"{scheme}://farm:{password}@127.0.0.1:{server.port}",
            "LEAFSCOUT_URL": "https://farm.example",
            "SSL_CERT_FILE": str(trusted),
        }
        result = leafscout(home, "manage", "shell", "--no-imports", "-c", NOTIFY, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return sent


@pytest.mark.parametrize(
    ("scheme", "security"),
    [("smtp", "plain"), ("smtp+tls", "starttls"), ("smtps", "implicit"), ("smtp+ssl", "implicit")],
)
def test_a_notice_arrives(scheme, security, send, authority):
    with mail_server(security, authority) as server:
        assert send(scheme, server) == "succeeded"
    [envelope] = server.handler
    assert (envelope.mail_from, envelope.rcpt_tos) == ("leafscout@farm.example", ["ana@example.org"])
    assert envelope.encrypted == (security != "plain")
    message = message_from_bytes(envelope.content, policy=policy.default)
    assert (message["Subject"], message["Auto-Submitted"]) == (TEXT, "auto-generated")
    assert message.get_content().splitlines()[:3] == [TEXT, "", "https://farm.example/alerts/"]


def test_nothing_goes_in_the_clear_to_a_server_that_lacks_starttls(send, authority):
    with mail_server("plain", authority) as server:
        assert send("smtp+tls", server).startswith("failed STARTTLS")
    assert not server.handler


def test_nothing_goes_to_a_server_whose_certificate_is_not_trusted(send):
    with mail_server("implicit", trustme.CA()) as server:
        assert "CERTIFICATE_VERIFY_FAILED" in send("smtps", server)
    assert not server.handler


def test_a_wrong_password_fails_the_job_with_the_servers_words(send, authority):
    with mail_server("starttls", authority) as server:
        assert "credentials invalid" in send("smtp+tls", server, "wrong")
