// Play the recorded frames of each widget.
addEventListener("DOMContentLoaded", () => {
  const FRAME_MILLISECONDS = 600;

  for (const figure of document.querySelectorAll(".svm-recording")) {
    const frames = JSON.parse(figure.dataset.frames);
    const [slider, button] = ["input", "button"].map((tag) => figure.querySelector(tag));
    let timer = null;

    const show = () => {
      const frame = frames[slider.value];
      figure.querySelector("img").src = frame.picture;
      figure.querySelector("output").textContent = frame.caption;
      figure.querySelector("figcaption").textContent = frame.sentence;
      slider.setAttribute("aria-valuetext", frame.caption);
    };
    const stop = () => {
      clearInterval(timer);
      timer = null;
      button.textContent = "Play";
    };
    const step = () => {
      slider.stepUp();
      show();
      if (slider.value === slider.max) stop();
    };
    const play = () => {
      slider.value = 0;
      show();
      timer = setInterval(step, FRAME_MILLISECONDS);
      button.textContent = "Stop";
    };
    const preload = () => frames.forEach((frame) => (new Image().src = frame.picture));

    figure.addEventListener("pointerenter", preload, { once: true });
    button.addEventListener("click", () => (timer ? stop() : play()));
    slider.addEventListener("input", () => {
      stop();
      show();
    });
  }
});
