// Shows the HTML that Python sends, and reports each use of an element that has a data-do attribute.

const PART = 2 ** 20; // bytes of a file in one message

// Changes only what differs, so that the caret, half-typed text and scroll positions survive.
function update(shown, wanted) {
  const old = [...shown.childNodes], fresh = [...wanted.childNodes];
  fresh.forEach((node, place) => {
    const was = old[place];
    if (!was) return shown.append(node);
    if (was.nodeName !== node.nodeName || was.dataset?.key !== node.dataset?.key) return was.replaceWith(node);
    if (!node.attributes) return void (was.nodeValue = node.nodeValue);
    const value = node.getAttribute("value"), before = was.getAttribute("value");
    const isTyping = was === document.activeElement && was.type === "text" && was.value !== before;
    for (const name of was.getAttributeNames()) if (!node.hasAttribute(name) && name !== "open") was.removeAttribute(name);
    for (const { name, value } of node.attributes) if (was.getAttribute(name) !== value) was.setAttribute(name, value);
    update(was, node);
    if (was.matches("input, select") && value !== before && !isTyping) was.value = value;
  });
  old.slice(fresh.length).forEach((node) => node.remove());
}

function initialize({ model }) {
  model.on("msg:custom", ({ download }, buffers) => {
    const href = URL.createObjectURL(new Blob(buffers));
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function render({ model, el }) {
  const tell = (element, more = {}, buffers = []) => model.send({ ...element.dataset, ...more }, undefined, buffers);

  async function upload(input) {
    const [file] = input.files;
    if (!file) return;
    // One byte over the limit is enough for Python to refuse it.
    const content = await file.slice(0, model.get("most_bytes") + 1).arrayBuffer();
    input.value = ""; // or choosing the same file again would be no change
    for (let at = 0; at === 0 || at < content.byteLength; at += PART) {
      tell(input, { name: file.name, at, last: at + PART >= content.byteLength }, [content.slice(at, at + PART)]);
    }
  }

  el.addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-do]");
    if (button) tell(button);
  });
  el.addEventListener("change", ({ target }) => {
    if (target.dataset.do) target.type === "file" ? upload(target) : tell(target, { value: target.value });
  });
  el.addEventListener("keydown", (event) => {
    const cell = event.target.closest("td"), row = cell?.parentElement;
    if (!event.target.matches("td > input") || event.isComposing) return;
    if (event.key === "Escape") event.target.value = event.target.getAttribute("value");
    if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    const next = event.key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling;
    const input = next?.cells[cell.cellIndex]?.querySelector("input");
    input ? (input.focus(), input.select()) : event.target.blur();
  });
  el.addEventListener("paste", (event) => {
    const value = event.clipboardData.getData("text/plain");
    if (!event.target.matches("td > input") || !/[\t\n]/.test(value.trim())) return;
    event.preventDefault();
    tell(event.target, { do: "paste", value });
  });

  function show() {
    const template = document.createElement("template");
    template.innerHTML = model.get("html");
    update(el, template.content);
  }
  el.classList.add("boardsim-panel", "tex2jax_ignore", "mathjax_ignore");
  model.on("change:html", show);
  show();
}

export default { initialize, render };
