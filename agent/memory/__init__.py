"""Long-term memory: facts, traits, lessons, routines, reminders and lists, and the search over them."""

from gofer.agent.memory.retrieval.relevance import MemoryQuery
from gofer.agent.memory.service import Memory

__all__ = ["Memory", "MemoryQuery"]
