"""Read a Jupyter message. A session's own reading spends most of its time on parsing dates."""

from hmac import compare_digest
from typing import Any

_PARTS = ("header", "parent_header", "metadata", "content")  # any further frames are buffers


def receive(session: Any, socket: Any) -> tuple[list[bytes], dict[str, Any]]:
    """Who sent the next message, and the message, with its dates left as text."""
    sender, (signature, *frames) = session.feed_identities(socket.recv_multipart())
    parts, buffers = frames[: len(_PARTS)], frames[len(_PARTS) :]
    if not compare_digest(signature, session.sign(parts)):
        raise ValueError("A message has the wrong signature.")
    message = dict(zip(_PARTS, map(session.unpack, parts), strict=True))
    names = {key: message["header"][key] for key in ("msg_id", "msg_type")}
    return sender, message | names | {"buffers": [memoryview(one) for one in buffers]}
