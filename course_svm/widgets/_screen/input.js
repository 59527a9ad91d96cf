// The pointer and the keyboard work one cursor, whose presses, moves and releases go to the kernel.
// Places are [across, up], as shares of the picture from its lower left corner.

const KEY_STEP = 5; // CSS pixels
const FINGER = 20; // CSS pixels within which a touch is meant for a point
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

function cursorOn(canvas, drawing, screen, report) {
  const tell = (kind, [across, up]) => report({ kind, across, up, secondary: cursor.secondary });
  let size; // of the canvas; measured only between drags, as that makes the browser lay out the page
  const cursor = {
    place: null,
    pressed: false,
    secondary: false,
    moveTo([across, up]) {
      if (!cursor.pressed) size = canvas.getBoundingClientRect();
      const [left, bottom, right, top] = screen.get("panel");
      const between = (low, value, high) => Math.max(low, Math.min(value, high));
      cursor.place = [between(left, across, right), between(bottom, up, top)];
      const [x, y] = [cursor.place[0] * size.width, (1 - cursor.place[1]) * size.height];
      const shrunk = size.width / screen.get("width");
      drawing.style.transform = `translate(${x}px, ${y}px) scale(${shrunk})`;
      if (cursor.pressed) tell("move", cursor.place);
    },
    press(place, secondary) {
      cursor.release();
      cursor.moveTo(place);
      Object.assign(cursor, { pressed: true, secondary });
      tell("press", place);
    },
    release() {
      if (cursor.pressed) tell("release", cursor.place);
      cursor.pressed = false;
    },
  };
  return cursor;
}

// A finger on a point takes it. Elsewhere it may be about to scroll the page, so its press waits
// until it lifts or moves sideways. If the browser does scroll, it cancels the pointer.
function followPointer(canvas, cursor, screen) {
  let box = null; // where the canvas is, while the pointer is down
  let waiting = null; // the place of a touch that is not yet a press
  const isSecondFinger = (event) => event.pointerType === "touch" && !event.isPrimary;
  function place(event) {
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  }
  function distance(a, b) {
    return Math.hypot((a[0] - b[0]) * box.width, (a[1] - b[1]) * box.height);
  }
  function pointNear(touch) {
    const near = screen.get("points").filter((point) => distance(point, touch) <= FINGER);
    return near.sort((a, b) => distance(a, touch) - distance(b, touch))[0];
  }
  function pressIfWaiting() {
    if (waiting) cursor.press(waiting, false);
    waiting = null;
  }
  function end() {
    box = waiting = null;
    cursor.release();
  }

  canvas.onpointerdown = (event) => {
    if (isSecondFinger(event)) return;
    box = canvas.getBoundingClientRect();
    canvas.setPointerCapture(event.pointerId);
    const at = event.pointerType === "touch" ? pointNear(place(event)) : place(event);
    if (at) cursor.press(at, event.button === 2 || event.shiftKey || event.ctrlKey);
    else waiting = place(event);
  };
  canvas.onpointermove = (event) => {
    if (!box || isSecondFinger(event)) return;
    if (waiting && Math.abs(place(event)[0] - waiting[0]) * box.width > FINGER) pressIfWaiting();
    if (!waiting) cursor.moveTo(place(event));
  };
  canvas.onpointerup = () => {
    pressIfWaiting();
    end();
  };
  canvas.onpointercancel = end;
  const holdThePage = (event) => cursor.pressed && event.preventDefault();
  canvas.addEventListener("touchstart", holdThePage, { passive: false });
  // Keep JupyterLab from selecting cells on a shift-click, or opening its menu on a right-click.
  canvas.onmousedown = canvas.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
}

function followKeys(canvas, cursor, screen) {
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "application");
  canvas.dataset.lmSuppressShortcuts = "true"; // or the arrows would choose another cell

  function step([right, up], dragging) {
    if (!dragging) cursor.release();
    else if (!cursor.pressed) cursor.press(cursor.place, false);
    const [across, above] = cursor.place;
    const [dx, dy] = [KEY_STEP / canvas.clientWidth, KEY_STEP / canvas.clientHeight];
    cursor.moveTo([across + right * dx, above + up * dy]);
  }
  function click(secondary) {
    cursor.press(cursor.place, secondary);
    cursor.release();
  }
  // Points come from left to right, and round again.
  function jump(direction) {
    cursor.release();
    const order = (a, b) => direction * (a[0] - b[0] || a[1] - b[1]);
    const points = [...screen.get("points")].sort(order);
    const isHere = ([across, up]) => Math.hypot(across - cursor.place[0], up - cursor.place[1]) < 1e-6;
    const next = points.find((point) => !isHere(point) && order(point, cursor.place) > 0);
    cursor.moveTo(next ?? points[0] ?? cursor.place);
  }

  canvas.onfocus = () => {
    const [left, bottom, right, top] = screen.get("panel");
    cursor.moveTo(cursor.place ?? [(left + right) / 2, (bottom + top) / 2]);
  };
  canvas.onkeydown = (event) => {
    const key = event.key;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) step(ARROWS[key], event.shiftKey);
    else if (key === "Enter" || key === " ") click(false);
    else if (key === "Delete" || key === "Backspace") click(true);
    else if (key === "n" || key === "N") jump(1);
    else if (key === "p" || key === "P") jump(-1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  canvas.onkeyup = (event) => {
    if (event.key === "Shift") cursor.release();
  };
  canvas.onblur = cursor.release;
}

