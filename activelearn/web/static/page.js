// Sends presses without leaving the page, and keeps it up to date. The page also works without it.
// The same keys and clicks must give the same results, however long the server takes. So a press
// moves the focus at once, and its answer changes the page in place, around whoever is typing.
"use strict";

const PAUSE = 2000;
const DOUBLE_CLICK = { ms: 500, px: 24 };
const NO_ANSWER = "The server does not answer.";
const byId = (id) => document.getElementById(id);
const form = byId("bench");

// ---- Typing that has not been sent outlasts a reload.

const FIELDS = "input:not([type=hidden], [type=file]), select";
const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);

function fill(field, value) {
  if (field.type === "checkbox") field.checked = Boolean(value);
  else if (field.value !== value) field.value = value; // to set it moves the caret
}

function drafts(within = form) {
  const shown = (field) => form.elements[`${field.name}.shown`]?.value ?? "";
  return [...within.querySelectorAll(`fieldset :is(${FIELDS})`)].filter((field) => valueOf(field) !== shown(field));
}

addEventListener("pagehide", () => {
  sessionStorage.setItem(form.dataset.study, JSON.stringify(drafts().map((field) => [field.name, valueOf(field)])));
});

for (const [name, value] of JSON.parse(sessionStorage.getItem(form.dataset.study)) ?? []) {
  if (form.elements[name]) fill(form.elements[name], value);
}

// ---- Keys and clicks.

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const inField = event.target.matches("input:not([type=file])");
  if (inField || event.repeat) event.preventDefault();
  const group = event.target.closest("[data-group]");
  if (!inField || event.repeat || !group) return;
  const [first, second] = drafts(group);
  const noteAlone = first === event.target && !second && first.name.endsWith(".note");
  group.querySelector(noteAlone ? "[data-note]" : "[data-enter]")?.click();
});

// A double click's second half neither presses a button nor moves the focus, wherever it lands.
let clicked = { time: -Infinity };
for (const type of ["mousedown", "click"]) {
  document.addEventListener(type, (event) => {
    if (!event.detail) return; // by the keyboard
    const [button, time] = [event.target.closest("button"), performance.now()];
    const near = Math.hypot(event.x - clicked.x, event.y - clicked.y) < DOUBLE_CLICK.px;
    if ((button && event.detail > 1) || (near && time - clicked.time < DOUBLE_CLICK.ms)) event.preventDefault();
    else if (button && type === "click") clicked = { x: event.x, y: event.y, time };
  });
}

// ---- Presses. They go to the server one at a time, in order.

const presses = []; // the first is on its way
let answered = 0;
let resting = null; // where the last press left the focus, until the person types

document.addEventListener("input", () => (resting = null));

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const button = event.submitter;
  if (presses.some((press) => press.value === button.value)) return;
  if (button.value === "upload" && refusesSheet()) return;
  const group = button.closest("[data-group]");
  const typed = [...(group?.querySelectorAll(FIELDS) ?? [])].map((field) => [field.name, valueOf(field)]);
  resting = document.activeElement;
  const leaves = button.matches("[data-leaves]") && moveOn(group, button);
  if (presses.push({ button, value: button.value, group, typed, leaves }) === 1) sendAll();
});

// From a result's field, the next card's takes the focus. An unfinished card keeps it.
function moveOn(card, button) {
  const blank = [...card.querySelectorAll("[data-result=needed]")].some((field) => !field.value.trim());
  if (blank && button.matches("[data-enter]")) return false;
  const next = form.querySelector(`#${card.id} ~ fieldset:not([inert])`) ?? byId("ask");
  const field = document.activeElement.matches("[data-result]") && next.querySelector("[data-result]");
  (field || next).focus({ preventScroll: !field });
  resting = field ? null : next;
  return (card.inert = true);
}

async function sendAll() {
  form.setAttribute("aria-busy", "true");
  while (presses.length) {
    const press = presses[0];
    const sent = new FormData(form);
    for (const [name, value] of [...press.typed, ["do", press.value]]) sent.set(name, value);
    if (press.value !== "upload") sent.delete("sheet");
    const fresh = await get("/", { method: "POST", body: sent.has("sheet") ? sent : new URLSearchParams(sent) })
      .then(pageOf)
      .catch((error) => error);
    presses.shift();
    if (press.leaves) press.group.inert = false;
    missed.delete(nameOf(press));
    if (fresh instanceof Error) {
      missed.set(nameOf(press), `${fresh.message} This press may not have been saved. What you typed is still here, to send again.`);
    } else {
      show(fresh, press, sent);
    }
    tellMissed();
  }
  form.removeAttribute("aria-busy");
}

function refusesSheet() {
  const field = form.elements.sheet;
  if (!(field.files[0]?.size > field.dataset.most)) return false;
  field.setCustomValidity(`A sheet may have ${field.dataset.most / 1e6} MB. Split it.`);
  field.reportValidity();
  field.addEventListener("blur", () => field.setCustomValidity(""), { once: true });
  field.addEventListener("change", () => field.setCustomValidity(""), { once: true });
  return true;
}

// The server refuses in plain text, or with a page that says why.
async function get(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(new Error(NO_ANSWER)));
  if (!response.ok && !response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(await response.text());
  return response;
}

async function pageOf(response) {
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("bench");
  if (!fresh) throw new Error(NO_ANSWER);
  fresh.querySelector("noscript")?.remove(); // the parser has made elements of what it holds
  return fresh;
}

// ---- What went wrong while the person was busy elsewhere stays in a banner, until it is mended or seen.

const missed = new Map();
const nameOf = (press) => (press.group?.matches("fieldset") ? `Trial ${press.group.id.split("-")[1]}: ` : "");

function tellMissed() {
  byId("unsent").firstChild.textContent = [...missed].map((pair) => pair.join("")).join("\n");
  byId("unsent").hidden = !missed.size;
}

byId("seen").addEventListener("click", () => {
  missed.clear();
  tellMissed();
});

// ---- The answer to a press.

function show(fresh, press, sent) {
  const [focused, typed, given] = [document.activeElement, new FormData(form), new FormData(fresh)];
  const top = focused.getBoundingClientRect().top;
  answered += 1;
  fresh.className = "";
  fresh.setAttribute("aria-busy", "true");
  morph(form, fresh);
  history.replaceState(null, "", form.dataset.address);
  for (const field of form.querySelectorAll(FIELDS)) {
    const [now, before, after] = [typed, sent, given].map((data) => data.get(field.name) ?? "");
    fill(field, now === before ? after : now);
  }
  if (sent.has("sheet")) form.elements.sheet.value = "";
  const notice = byId("notice");
  for (const later of presses) {
    if (later.leaves) later.group.inert = true;
    // A saved note has given its card a new revision.
    if (nameOf(press) && later.group === press.group && notice?.className === "done") later.value = later.button.value;
  }

  const kept = focused === document.activeElement && focused !== document.body;
  if (kept) holdStill(focused, top);
  if (presses.length || (kept && focused !== resting)) {
    if (notice && notice.className !== "done") {
      const lines = form.querySelectorAll("#notice p, .field .problem");
      missed.set(nameOf(press), [...lines].map((line) => line.textContent).join(" "));
    }
    return;
  }
  const place = byId(form.dataset.place);
  const target = place?.querySelector("[aria-invalid]") ?? place ?? byId(notice ? "here" : "refresh");
  if (notice && !target.hasAttribute("aria-describedby")) target.setAttribute("aria-describedby", "notice");
  // A question takes the focus itself, so that Tab leads to its answers.
  (form.querySelector("#here:has([value^=refresh])") ?? target).focus({ preventScroll: true });
  // A card taller than the screen is shown from its top.
  const fits = place?.matches("fieldset, tr, .line") && place.offsetHeight < innerHeight;
  place?.scrollIntoView({ block: fits ? "nearest" : "start" });
  notice?.scrollIntoView({ block: "nearest" });
  if (target.matches("[aria-invalid]")) target.closest(".field").scrollIntoView({ block: "nearest" });
}

// A click that is aimed at one card must not land on the next, because a card above has gone.
function holdStill(element, top) {
  const moved = () => element.getBoundingClientRect().top - top;
  scrollBy(0, moved());
  if (moved() <= -1 && element.closest("fieldset")) byId("here")?.style.setProperty("padding-top", `${-moved()}px`);
  scrollBy(0, moved());
}

// Make `old` look like `fresh`. What both have stays the same node, with its focus, caret and typing.
function morph(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const spare = new Map();
  for (const node of old.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const wanted = [...fresh.childNodes].map((node) => {
    const twin = spare.get(keyOf(node))?.shift();
    return twin ? morph(twin, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
  return old;
}

function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const words = node.matches("button, option") ? node.textContent : "";
  return [node.nodeName, node.id, node.getAttribute("name"), words].join("\n");
}

// ---- Following what happens elsewhere.

async function follow() {
  const [began, then] = [performance.now(), answered];
  const isCurrent = () => answered === then && !presses.length; // or a press brings a later page
  try {
    if (!document.hidden && isCurrent()) {
      const now = await (await get("/version")).json();
      if (isCurrent()) byId("changed").hidden = now.handled === form.elements.handled.value;
      const restarted = now.server !== byId("csrf").dataset.server; // and so wants a new csrf
      if (isCurrent() && (now.version !== form.dataset.version || restarted)) {
        const fresh = await get(form.dataset.address).then(pageOf);
        if (isCurrent()) {
          for (const part of fresh.querySelectorAll("[data-live]")) morph(byId(part.id), part);
          form.dataset.version = fresh.dataset.version;
        }
      }
      byId("offline").hidden = true;
    }
  } catch (error) {
    Object.assign(byId("offline"), { hidden: false, textContent: `${error.message} What you typed is still here.` });
  }
  // A slow fit is asked for less often, which leaves the processor to the simulator.
  await form.querySelector("#picture img")?.decode().catch(() => {});
  setTimeout(follow, Math.max(PAUSE, 2 * (performance.now() - began)));
}

setTimeout(follow, PAUSE);
