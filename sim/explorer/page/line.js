// Python cannot dim an old answer while it is busy or gone, so the page asks after each use whether it is there.

const DIM_AFTER = 600, TELL_AFTER = 4000; // milliseconds
const USES = ["pointerup", "keyup", "change"];

function render({ model, el }) {
  const key = model.get("key"), bench = () => el.closest(".boardsim-explorer");
  let timers = [];
  el.className = "boardsim-silence";
  el.role = "alert";
  el.textContent = key
    ? "boardsim is not answering, so what is shown may be out of date. If it has stopped, start it and reload this page. Your settings are kept."
    : "Python is not answering, so what is shown may be out of date. It will catch up once the running cell ends. If the kernel was restarted, run this cell again.";

  function ask({ target }) {
    if (timers.length || !bench()?.contains(target)) return;
    const later = (name, wait) => setTimeout(() => bench()?.classList.add(name), wait);
    timers = [later("boardsim-unheard", DIM_AFTER), later("boardsim-silent", TELL_AFTER)];
    model.send({});
  }
  model.on("msg:custom", () => {
    timers.splice(0).forEach(clearTimeout);
    bench()?.classList.remove("boardsim-unheard", "boardsim-silent");
  });
  USES.forEach((use) => document.addEventListener(use, ask, true));

  if (key) {
    const recall = sessionStorage.getItem(key);
    if (recall) model.send({ recall });
    model.on("change:memory", () => {
      sessionStorage.removeItem(key); // so that a setting too large to keep does not bring back an older one
      sessionStorage.setItem(key, model.get("memory"));
    });
  }
  return () => USES.forEach((use) => document.removeEventListener(use, ask, true));
}

export default { render };
