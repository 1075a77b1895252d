// Sends presses without leaving the page, and keeps it up to date. The page also works without it.
"use strict";

const PAUSE = 2000;
const byId = (id) => document.getElementById(id);
const parse = (text) => new DOMParser().parseFromString(text, "text/html").getElementById("bench");

let form = byId("bench");
let typedMeanwhile = new Set(); // the fields changed while a press is on its way

// ---- Typing that has not been sent outlasts a reload.

function drafts(within = form) {
  const shown = (field) => form.elements[`${field.name}.shown`]?.value ?? "";
  const fields = within.querySelectorAll("fieldset :is(input:not([type=hidden]), select)");
  return [...fields].filter((field) => field.value !== shown(field));
}

addEventListener("pagehide", () => {
  const pairs = drafts().map((field) => [field.name, field.value]);
  sessionStorage.setItem(form.dataset.study, JSON.stringify(pairs));
});

function restoreDrafts() {
  for (const [name, value] of JSON.parse(sessionStorage.getItem(form.dataset.study)) ?? []) {
    if (form.elements[name]) form.elements[name].value = value;
  }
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

// A double click's second half neither presses a button nor moves the focus.
for (const type of ["mousedown", "click"]) {
  document.addEventListener(type, (event) => {
    if (event.detail > 1 && (event.target === form || event.target.closest("button"))) event.preventDefault();
  });
}

document.addEventListener("input", (event) => typedMeanwhile.add(event.target));

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  const uploading = event.submitter.value === "upload";
  if (uploading && refusesSheet()) return;
  const data = new FormData(form, event.submitter);
  if (!uploading) data.delete("sheet");
  typedMeanwhile = new Set();
  form.setAttribute("aria-busy", "true");
  let why = "The server did not answer, so this press may not have been saved.";
  try {
    const response = await fetch("/", { method: "POST", body: uploading ? data : new URLSearchParams(data) });
    const text = await response.text();
    if (response.headers.get("Content-Type").startsWith("text/html")) return show(parse(text), uploading);
    why = text;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  } finally {
    form.removeAttribute("aria-busy");
  }
  byId("unsent").textContent = `${why} What you typed is still here, to send again.`;
  byId("unsent").hidden = false;
});

function refusesSheet() {
  const field = form.elements.sheet;
  if (!(field.files[0]?.size > field.dataset.most)) return false;
  field.setCustomValidity(`A sheet may have ${field.dataset.most / 1e6} MB. Split it.`);
  field.reportValidity();
  field.addEventListener("blur", () => field.setCustomValidity(""), { once: true });
  field.addEventListener("change", () => field.setCustomValidity(""), { once: true });
  return true;
}

// ---- The answer to a press.

function show(fresh, uploaded) {
  const [old, focused, top, left] = [form, document.activeElement, scrollY, byId("sideways").scrollLeft];
  keepRoom(old.querySelector("#picture img"), fresh.querySelector("#picture img"));
  fresh.querySelector("noscript")?.remove(); // the parser has made elements of what it holds
  old.replaceWith((form = fresh));
  history.replaceState(null, "", form.dataset.address);
  if (!uploaded) form.elements.sheet.replaceWith(old.elements.sheet);
  for (const field of typedMeanwhile) {
    const twin = form.elements[field.name];
    if (twin && twin !== field) Object.assign(twin, { value: field.value, checked: field.checked });
  }
  scrollTo(scrollX, top);
  byId("sideways").scrollLeft = left;

  const place = byId(form.dataset.place);
  const target = place?.querySelector("[aria-invalid]") ?? place ?? byId(byId("notice") ? "here" : "refresh");
  const stillTyping = typedMeanwhile.has(focused) && form.elements[focused.name];
  if (byId("notice") && !target.hasAttribute("aria-describedby")) target.setAttribute("aria-describedby", "notice");
  if (stillTyping) {
    stillTyping.focus();
  } else {
    // A question takes the focus itself, so that Tab leads to its answers.
    (form.querySelector("#here:has([value^=refresh])") ?? target).focus({ preventScroll: true });
    // A card taller than the screen is shown from its top.
    const fits = place?.matches("fieldset, tr, .line") && place.offsetHeight < innerHeight;
    place?.scrollIntoView({ block: fits ? "nearest" : "start" });
  }
  if (byId("notice") && (!stillTyping || byId("notice").className !== "done")) {
    byId("here").scrollIntoView({ block: "nearest" });
  }
  if (target.matches("[aria-invalid]") && !stillTyping) target.closest(".field").scrollIntoView({ block: "nearest" });
}

// Until the new picture has come, it takes the old one's room, so that nothing below it moves.
function keepRoom(old, fresh) {
  if (!old?.width || !fresh) return;
  Object.assign(fresh.style, { width: `${old.width}px`, height: `${old.height}px` });
  fresh.addEventListener("load", () => fresh.removeAttribute("style"), { once: true });
}

// ---- Following what happens elsewhere.

async function get(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// The parts marked data-live hold no typing, so replacing them loses none.
async function redraw(shown) {
  const fresh = parse(await (await get(shown.dataset.address)).text());
  const [narrow, image] = fresh.querySelectorAll("#picture picture *");
  if (image) {
    const src = matchMedia(narrow.media).matches ? narrow.getAttribute("srcset") : image.getAttribute("src");
    await Object.assign(new Image(), { src }).decode().catch(() => {});
  }
  if (shown !== form) return; // a press has brought a later page
  keepRoom(form.querySelector("#picture img"), image);
  const focused = document.activeElement.closest("[data-live] [id]")?.id;
  for (const part of form.querySelectorAll("[data-live]")) part.replaceWith(fresh.querySelector(`#${part.id}`));
  if (focused) byId(focused)?.focus({ preventScroll: true });
  form.dataset.version = fresh.dataset.version;
}

async function follow() {
  const [began, shown] = [performance.now(), form];
  try {
    if (!document.hidden && !form.hasAttribute("aria-busy")) {
      const now = await (await get("/version")).json();
      if (shown === form && !form.hasAttribute("aria-busy")) {
        byId("changed").hidden = now.handled === form.elements.handled.value;
        const restarted = now.server !== byId("csrf").dataset.server; // and so has a new token
        if (now.version !== form.dataset.version || restarted) await redraw(shown);
      }
      byId("offline").hidden = true;
    }
  } catch {
    byId("offline").hidden = false;
  }
  // A slow fit is asked for less often, which leaves the processor to the simulator.
  setTimeout(follow, Math.max(PAUSE, 2 * (performance.now() - began)));
}

setTimeout(follow, PAUSE);
restoreDrafts();
