// A click on a facet or a point of view loads a new page. This keeps the reader's place across it.
import { on } from "./fragments.js";

const KEY = "search-place";
const settings = document.querySelector(".tuning");

on("click", ".facet a, .viewpoints a", () => {
  sessionStorage.setItem(KEY, JSON.stringify({ top: scrollY, tuning: settings?.open }));
});

const place = JSON.parse(sessionStorage.getItem(KEY));
sessionStorage.removeItem(KEY);
if (place) {
  if (settings && place.tuning) settings.open = true;
  scrollTo(0, place.top);
}
