// Applies an ask's patches to the form. Model text only ever becomes the value of an input.

/**
 * @typedef {string | number} Key
 * @typedef {{type: "patch", op: "set", depth: number, key: Key | null, value: unknown}
 *   | {type: "patch", op: "append", text: string}
 *   | {type: "error", message: string}
 *   | {type: "reset" | "done" | "text" | "reasoning"}} AskEvent
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no #${id}`);
}

const invoice = element("invoice", HTMLFieldSetElement);
const lines = element("lines", HTMLTableSectionElement);
const button = element("read", HTMLButtonElement);

/** Where the last patch went. @type {Key[]} */
let path = [];

/** @returns {HTMLInputElement | undefined} The input that shows the value at `path`. */
function input() {
  const [field, index, name] = path;
  if (field === "vendor" || field === "total") return element(field, HTMLInputElement);
  if (typeof index !== "number") return undefined;
  while (lines.rows.length <= index) {
    lines.append(element("line", HTMLTemplateElement).content.cloneNode(true));
  }
  return [...lines.rows[index].querySelectorAll("input")].find((each) => each.name === name);
}

/**
 * @param {"writing" | "checked" | "failed"} state
 * @param {string} text
 * @returns {void}
 */
function report(state, text) {
  invoice.dataset.state = state;
  button.disabled = state === "writing";
  element("status", HTMLElement).textContent = text;
}

/**
 * @param {AskEvent} event
 * @returns {void}
 */
function show(event) {
  if (event.type === "patch") {
    if (event.op === "set") {
      path = event.key === null ? [] : [...path.slice(0, event.depth - 1), event.key];
    }
    const target = input();
    if (target) target.value = event.op === "set" ? String(event.value) : target.value + event.text;
  } else if (event.type === "reset") {
    lines.replaceChildren();
    for (const each of invoice.querySelectorAll("input")) each.value = "";
  } else if (event.type === "done") {
    report("checked", "Checked.");
  } else if (event.type === "error") {
    report("failed", event.message);
  }
}

/** @returns {Promise<void>} */
async function read() {
  show({ type: "reset" });
  report("writing", "The model is writing; nothing is checked yet.");
  const response = await fetch("invoice", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(element("text", HTMLTextAreaElement).value),
  });
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (unfinished + chunk.value).split("\n");
    unfinished = events.pop() ?? "";
    for (const event of events) show(JSON.parse(event));
  }
}

element("ask", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  read().catch((error) => report("failed", String(error)));
});
