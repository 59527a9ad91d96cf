"""Our reading of a kernel's message gives what jupyter_client's does, but for the dates."""

from types import SimpleNamespace

import pytest
from jupyter_client.session import Session

from course_svm.classroom.grading._running.sandbox.messages import receive


def test_a_message_is_read_whole_and_only_with_the_right_key():
    session = Session(key=b"right")
    sent = session.msg("stream", {"text": "王玥"}, session.msg("execute_request"))
    frames = [*session.serialize(sent, [b"sender"]), b"buffer"]
    socket = SimpleNamespace(recv_multipart=frames.copy)
    sender, ours = receive(session, socket)
    theirs = session.deserialize(session.feed_identities(frames)[1])
    for message in (ours, theirs):
        del message["header"]["date"], message["parent_header"]["date"]
    assert (sender, ours) == ([b"sender"], theirs)
    with pytest.raises(ValueError, match="signature"):
        receive(Session(key=b"wrong"), socket)
