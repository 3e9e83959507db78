// Suggestions in the search box. None is chosen unasked, so Enter searches for what was typed.
import { Combobox, element } from "./combobox.js";
import { each } from "./fragments.js";

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

class SearchBox extends Combobox {
  constructor(root) {
    super(root, root.querySelector("input"), root.dataset.suggestions, "Suggestions");
    this.status = element("span", { className: "unseen", ariaLive: "polite" });
    root.append(this.status);
  }

  offer(items) {
    this.list.replaceChildren(...items.map((item, place) => this.suggestion(item, place)));
    this.show(items.length > 0);
    this.activate(-1);
    this.status.textContent = items.length ? counted(items.length, "suggestion") : "";
  }

  suggestion(item, place) {
    const above = item.path.slice(0, -1).join(" › ");
    const concept = item.concept ? [item.words ? " in " : "", element("b", {}, item.path.at(-1))] : [];
    const text = element("span", {}, item.words, ...concept, element("small", {}, above));
    const option = this.option(item, place, text, element("span", { className: "hint" }, item.count.toLocaleString("en")));
    option.ariaLabel = [item.text, above && `under ${above}`, counted(item.count, "document")].filter(Boolean).join(", ");
    return option;
  }

  // The arrows go round through the field itself, which is the way back to what was typed.
  next(step) {
    const places = this.items.length + 1;
    return ((this.active + 1 + step + places) % places) - 1;
  }

  // The count was taken without the page's other filters, so they are left behind.
  pick(item) {
    const url = new URL(this.root.dataset.search, location);
    if (item.words) url.searchParams.set("q", item.words);
    if (item.words) url.searchParams.set("as", "words");
    if (item.concept) url.searchParams.set("concept", item.concept);
    location.assign(url);
  }
}

each("[data-suggestions]", (root) => new SearchBox(root));
