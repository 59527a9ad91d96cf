// A message and its answer spend longer on the way than the kernel needs to draw a frame. So during
// a drag, positions are sent as often as the kernel can draw, without waiting for the last frame to
// come back. No queue of stale positions forms, because only the newest waits for its turn.

const MAX_UNANSWERED = 3; // one on its way there, one being drawn, and one on its way back
const MAX_BACKLOG = 150; // milliseconds of drawing that a new position may have to wait behind

// Returns a function to call whenever a position or an answer has come. It sends now or when due.
function pacer(screen, { isWaiting, unanswered, send }) {
  let [lastSent, timer] = [0, null];
  return function sendWhenDue() {
    clearTimeout(timer);
    const drawing = screen.get("frame").milliseconds;
    if (!isWaiting() || unanswered() >= Math.min(MAX_UNANSWERED, MAX_BACKLOG / drawing)) return;
    const early = unanswered() ? lastSent + drawing - performance.now() : 0;
    if (early > 0) {
      timer = setTimeout(sendWhenDue, early);
    } else {
      lastSent = performance.now();
      send();
    }
  };
}

function pacedReporter(screen) {
  let stamps = []; // of the events that are not yet answered
  let newestMove = null;

  function send(event) {
    const stamp = Math.max(Date.now(), (stamps.at(-1) ?? 0) + 1);
    stamps.push(stamp);
    screen.send({ ...event, stamp });
  }
  function sendMove() {
    if (newestMove) send(newestMove);
    newestMove = null;
  }
  const sendMoveWhenDue = pacer(screen, {
    isWaiting: () => newestMove,
    unanswered: () => stamps.length,
    send: sendMove,
  });
  return {
    report(event) {
      if (event.kind === "move") {
        newestMove = event;
        sendMoveWhenDue();
      } else {
        sendMove(); // a drag must end where the pointer did
        send(event);
      }
    },
    hearAnswer() {
      stamps = stamps.filter((stamp) => stamp > screen.get("answered"));
      sendMoveWhenDue();
    },
  };
}

// ipywidgets keeps a control's newest value in a buffer until the kernel has answered the last one.
// It has no setting for that, so we do early what its `_handle_status` would do then. These names
// are the same in versions 7 and 8. Should they change, nothing seems to wait and we send nothing.
function paceControl(screen, control, signal) {
  const sendWhenDue = pacer(screen, {
    isWaiting: () => control._msg_buffer && control._pending_msgs,
    unanswered: () => control._pending_msgs,
    send() {
      const usual = control._msg_buffer_callbacks;
      const callbacks = { ...usual, iopub: { ...usual?.iopub, status: sendWhenDue } };
      const id = control.send_sync_message(control._msg_buffer, callbacks);
      control.rememberLastUpdateFor?.(id); // or the echo of an older value would pull it back
      control._msg_buffer = null;
    },
  });
  const soon = () => queueMicrotask(sendWhenDue); // a change is buffered just after its event
  control.on("change", soon);
  signal.addEventListener("abort", () => control.off("change", soon));
}
