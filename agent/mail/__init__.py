"""The user's mailboxes: reading them over IMAP, and sending from those for which that is turned on."""

from gofer.agent.mail.mailboxes import Mailboxes
from gofer.agent.mail.sending import send_tool
from gofer.agent.mail.tools import mail_tools

__all__ = ["Mailboxes", "mail_tools", "send_tool"]
