"""The files that threads have held: kept, searched, read, converted and made."""

from gofer.agent.documents.reading import hold_download
from gofer.agent.documents.store import Document, DocumentHit, Documents
from gofer.agent.documents.tools import file_tools
from gofer.agent.documents.writing import write_tool

__all__ = ["Document", "DocumentHit", "Documents", "file_tools", "hold_download", "write_tool"]
