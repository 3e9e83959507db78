// Keeps what was typed into a form that is turned away because the sign-in has ended, and puts it back afterwards.
// The draft stays in this tab, and is offered only to the user who typed it.
import { on } from "./fragments.js";

const KEY = "draft";
const user = document.querySelector("meta[name=user]")?.content;
const typed = (form) => [...form.querySelectorAll("textarea, select, input:not([type=hidden], [type=file], [type=password])")];
const isTick = (field) => field.matches("[type=checkbox], [type=radio]");
const nameOf = (form) => ["_page", "_form"].map((name) => form.querySelector(`[name=${name}]`)?.value).join(" ");

on("submit", "form[method=post]", (form) => {
  const fields = typed(form).map((field) => [field.name, field.value, field.checked]);
  if (user && fields.length) sessionStorage.setItem(KEY, JSON.stringify({ user, form: nameOf(form), fields }));
});

function restore(form, fields) {
  for (const field of typed(form)) {
    const kept = fields.find(([name, value]) => name === field.name && (!isTick(field) || value === field.value));
    if (kept) Object.assign(field, isTick(field) ? { checked: kept[2] } : { value: kept[1] });
  }
  const notice = Object.assign(document.createElement("p"), { className: "notice warn", role: "alert" });
  notice.textContent = "Your sign-in had ended, so this is not saved yet.";
  form.prepend(notice);
  form.closest("details")?.setAttribute("open", "");
  form.closest("dialog")?.showModal();
  form.scrollIntoView({ block: "center" });
}

const draft = JSON.parse(sessionStorage.getItem(KEY));
if (draft && document.querySelector("[data-turned-away]")) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...draft, waiting: true }));
} else if (draft) {
  sessionStorage.removeItem(KEY);
  const form = [...document.forms].find((each) => nameOf(each) === draft.form);
  if (form && draft.waiting && draft.user === user) restore(form, draft.fields);
}
