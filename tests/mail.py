"""A mail server on loopback."""

import email.policy
import socket
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


@contextmanager
def mail_server():
    """Gives an address for `deliver`, and the mails, each with its `recipients` and any `login`."""
    mails = []

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("gone@"):
                return "550 No such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.recipients, mail.login = envelope.rcpt_tos, session.auth_data
            mails.append(mail)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(
        Handler(),
        hostname="127.0.0.1",
        port=port,
        authenticator=lambda *given: AuthResult(success=True, auth_data=given[-1]),
        auth_require_tls=False,
    )
    server.start()
    try:
        yield f"mailto://127.0.0.1:{port}?from=reports@example.test&to=team@example.test", mails
    finally:
        server.stop()
