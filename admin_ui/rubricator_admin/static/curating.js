// What the review, publish, rule, group and seed pages ask for with data- attributes.
import { load, on } from "./fragments.js";

on("picked", "form[data-submit-picked]", (form) => form.requestSubmit());
on("change", "form[data-submit-picked] select", (select) => select.form.requestSubmit());

on("change", "[data-tick-all]", (all) => {
  for (const box of [...all.form.elements].filter((each) => each.name === all.dataset.tickAll)) box.checked = all.checked;
});

on("click", "[data-cycle] button", (button) => {
  const radios = [...button.closest("[data-cycle]").querySelectorAll("[type=radio]")];
  const next = radios[(radios.findIndex((radio) => radio.checked) + 1) % radios.length];
  next.checked = true;
  next.focus({ preventScroll: true });
});

// A link in a form takes one of its values to the next page.
on("click", "a[data-carries]", (link) => {
  const url = new URL(link.href);
  url.searchParams.set(link.dataset.carries, new FormData(link.closest("form")).get(link.dataset.carries) ?? "");
  link.href = url;
});

// Links to another state of a fragment replace only that fragment.
on("click", "[data-contained] a", async (link, event) => {
  const target = link.closest("[data-contained]");
  if (link.pathname !== new URL(target.dataset.load, location).pathname) return;
  event.preventDefault();
  await load(target, link.href);
  target.querySelector("[aria-current]")?.focus({ preventScroll: true });
});
