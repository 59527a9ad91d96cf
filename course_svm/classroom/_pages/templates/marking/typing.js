// What an input method types, as the signs on the keys.
const narrow = (text) => text.normalize("NFKC").replaceAll("。", ".");

// A box for a number refuses full-width signs, or drops them, so that 0。5 would become 5.
{
  let entered = ""; // what the box took of the text that was last offered to it
  const isWide = ({ target, data }) => target.type === "number" && data && narrow(data) !== data;

  function retype(event) {
    for (const _ of entered) document.execCommand("delete");
    document.execCommand("insertText", false, narrow(event.data));
  }

  addEventListener("input", (event) => {
    entered = event.data ?? "";
    if (!event.isComposing && isWide(event)) queueMicrotask(() => retype(event)); // Firefox gave no warning
  }, true);
  addEventListener("beforeinput", (event) => {
    entered = "";
    if (!(event.cancelable && isWide(event))) return;
    event.preventDefault();
    retype(event);
  });
  // A composition cannot be cancelled, so it is mended afterwards.
  addEventListener("compositionend", (event) => isWide(event) && setTimeout(retype, 0, event));
}
