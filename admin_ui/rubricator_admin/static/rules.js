// Tries a rule as it is typed: at once on the examples, and after a pause on the index, which takes longer.
import { debounced, load } from "./fragments.js";

const [form, trial, impact, fault] = ["rule", "trial", "impact", "fault"].map((id) => document.getElementById(id));
const values = () => ({ method: "POST", body: new URLSearchParams(new FormData(form)) });
let reading = false;
let outdated = false;

async function tryOnExamples() {
  if (!(await load(trial, form.dataset.trial, values()))) return;
  const found = trial.querySelector("[data-fault]");
  fault.replaceChildren(...(found ? [found] : []));
  form.elements.pattern.ariaInvalid = found ? "true" : null;
  impact.hidden = !(form.dataset.impact && trial.querySelector("[data-tried]"));
  if (!impact.hidden) tryOnIndexSoon();
}

// One request at a time, since the server goes on with one that is given up.
async function tryOnIndex() {
  outdated = reading;
  if (reading || impact.hidden) return;
  reading = true;
  if (!impact.firstChild) impact.innerHTML = '<p class="card waiting">Trying it on the documents</p>';
  await load(impact, form.dataset.impact, values());
  reading = false;
  if (outdated) tryOnIndex();
}

const tryOnIndexSoon = debounced(tryOnIndex, 400);
const tryOnExamplesSoon = debounced(tryOnExamples, 250);

form.addEventListener("input", (event) => {
  if (event.target.name === "comment") return;
  impact.classList.add("loading");
  tryOnExamplesSoon();
});
tryOnExamples();
