// Comforts only: the page works without this file.
"use strict";

const form = document.getElementById("bench");
const PAUSE = 2000;

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (!event.target.matches("input:not([type=file])")) return;
  event.preventDefault();
  event.target.closest("[data-group]")?.querySelector("[data-enter]")?.click();
});

// Only the Upload button is held back, so that a file too large stops nothing else.
form.querySelector("[value=upload]").addEventListener("click", (event) => {
  const field = form.elements.sheet;
  if (!(field.files[0]?.size > field.dataset.most)) return;
  event.preventDefault();
  field.setCustomValidity(`A sheet may have ${field.dataset.most / 1e6} MB. Split it.`);
  field.reportValidity();
  field.addEventListener("blur", () => field.setCustomValidity(""), { once: true });
  field.addEventListener("change", () => field.setCustomValidity(""), { once: true });
});

async function get(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

// The parts marked data-live hold no fields, so replacing them loses no typing.
async function redraw() {
  const text = await (await get(location.href)).text();
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const source = fresh.querySelector("#picture img")?.getAttribute("src");
  if (source) await Object.assign(new Image(), { src: source }).decode().catch(() => {});
  const focused = document.activeElement.closest("[data-live] [id]")?.id;
  for (const part of form.querySelectorAll("[data-live]")) {
    part.replaceWith(fresh.getElementById(part.id));
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  form.dataset.version = fresh.getElementById("bench").dataset.version;
}

async function follow() {
  const began = performance.now();
  try {
    if (!document.hidden) {
      const now = await (await get("/version")).json();
      document.getElementById("changed").hidden = now.handled === form.elements.handled.value;
      if (now.version !== form.dataset.version) await redraw();
    }
    document.getElementById("offline").hidden = true;
  } catch {
    document.getElementById("offline").hidden = false;
  }
  // A slow fit is asked for less often, which leaves the processor to the simulator.
  setTimeout(follow, Math.max(PAUSE, 2 * (performance.now() - began)));
}

setTimeout(follow, PAUSE);
