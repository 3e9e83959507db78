// What pages ask for with data- attributes.
import { debounced, each, load, on } from "./fragments.js";

on("click", "[data-open]", (button) => {
  const dialog = document.getElementById(button.dataset.open);
  dialog.showModal();
  dialog.querySelector("input:not([type=hidden]), select, textarea")?.focus();
});
on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-toggle]", (button) => (button.ariaExpanded = String(button.ariaExpanded !== "true")));
on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  button.textContent = "Copied";
});
each("[data-copy]", (button) => (button.hidden = !navigator.clipboard));
on("change", "form[data-autosubmit]", (form) => form.requestSubmit());

on("change", "input[data-max-bytes]", (input) => {
  const most = Number(input.dataset.maxBytes);
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > most ? `An upload may hold up to ${most / 2 ** 20} MB.` : "");
  input.reportValidity();
});

// Asks first where a form wants that, and keeps a double click from sending it twice.
on("submit", "form[method=post]", (form, event) => {
  const dialog = document.getElementById("confirmation");
  if (event.defaultPrevented) return;
  if (form.ariaBusy === "true") return event.preventDefault();
  if (form.dataset.confirm && dialog.returnValue !== "yes") {
    event.preventDefault();
    dialog.querySelector("p").textContent = form.dataset.confirm;
    dialog.onclose = () => {
      if (dialog.returnValue === "yes") form.requestSubmit(event.submitter);
      dialog.returnValue = "";
    };
    return dialog.showModal();
  }
  form.ariaBusy = "true";
  // A download leaves the page where it is.
  if (!form.querySelector("[type=file]")) setTimeout(() => (form.ariaBusy = null), 3000);
});
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));

each("form[data-live]", (form) => {
  const send = async () => {
    const values = new FormData(form);
    const body = form.enctype === "multipart/form-data" ? values : new URLSearchParams(values);
    const target = document.querySelector(form.dataset.target);
    const { name, value, type } = target.contains(document.activeElement) ? document.activeElement : {};
    if (form.getAttribute("method") === "post") await load(target, form.dataset.live, { method: "POST", body });
    else await load(target, `${form.dataset.live}?${new URLSearchParams(values)}`);
    // A chooser is drawn anew with the preview that it steers.
    const again = [...target.querySelectorAll("[name]")].find((each) => each.name === name && (type !== "checkbox" || each.value === value));
    if (document.activeElement === document.body) again?.focus();
  };
  const sendSoon = debounced(send, 250);
  form.addEventListener("input", ({ target }) => {
    // What was chosen for one file does not hold for the next, and no file is sent again for each letter typed.
    if (target.type === "file") form.querySelector("[data-chooser]")?.remove();
    if (form.enctype !== "multipart/form-data" || target.type !== "text") sendSoon();
  });
});

each("[data-load]", (target) => {
  const details = target.closest("details:not([open])");
  if (details) details.addEventListener("toggle", () => load(target, target.dataset.load), { once: true });
  else load(target, target.dataset.load);
});

let edited = false;
on("input", "form[method=post]", () => (edited = true));

// The server answers 204 once there is nothing more to wait for. Reloading would lose what was typed meanwhile.
each("[data-poll]", async (target) => {
  while (target.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, 600));
    const response = await load(target, target.dataset.poll);
    if (response?.status === 204 && edited) return target.replaceChildren(document.getElementById("job-ended").content);
    if (response?.status === 204) return location.replace(location.pathname + location.search);
    if (response?.status === 401) return;
  }
});

on("keydown", "body", (body, event) => {
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const scope = document.querySelector("dialog[open]") ?? body;
  const control = scope.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
});

// A refused form comes back under the address that it was sent to.
const page = document.querySelector("meta[name=page]");
if (page) history.replaceState(null, "", page.content);
const refused = document.querySelector(".refused");
refused?.closest("details")?.setAttribute("open", "");
refused?.closest("dialog")?.showModal();
refused?.focus();
