// A text field with a list of options from the server, as in the ARIA combobox pattern: the focus stays in the field.
import { debounced } from "./fragments.js";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A subclass says how to `offer` the items that arrive, and what it means to `pick` one. */
export class Combobox {
  items = [];
  active = -1;

  constructor(root, input, url, label) {
    Object.assign(this, { root, input, url });
    this.list = element("ul", { id: `${input.id}-list`, role: "listbox", ariaLabel: label, tabIndex: -1 });
    root.append(this.list);
    input.setAttribute("aria-controls", this.list.id);
    Object.assign(input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off" });
    this.show(false);

    const askSoon = debounced(() => this.dismissed || this.ask(), 80);
    input.addEventListener("input", () => {
      this.dismissed = false;
      this.activate(-1);
      askSoon();
    });
    input.addEventListener("blur", () => this.show(false));
    input.addEventListener("keydown", (event) => event.isComposing || this.press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  async ask() {
    this.dismissed = false;
    const text = this.input.value;
    const url = new URL(this.url, location);
    url.searchParams.set("q", text);
    const response = await fetch(url, { headers: { "X-Fragment": location.pathname } }).catch(() => null);
    const items = response?.ok ? (await response.json()).items : [];
    if (text !== this.input.value || document.activeElement !== this.input || this.dismissed) return;
    this.items = items;
    this.offer(items, text);
  }

  option(item, place, ...children) {
    return element("li", { id: `${this.list.id}-${place}`, role: "option", onclick: () => this.pick(item) }, ...children);
  }

  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.list.hidden) this.ask();
    else if (step) this.activate(this.next(step));
    else if (event.key === "Enter" && this.active >= 0) this.pick(this.items[this.active]);
    else if (event.key === "Escape" && !this.list.hidden) {
      this.dismissed = true;
      this.show(false);
    } else return;
    event.preventDefault();
  }

  next(step) {
    return Math.min(Math.max(this.active + step, 0), this.items.length - 1);
  }

  show(open) {
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
    if (!open) this.activate(-1);
  }

  activate(place) {
    this.active = place;
    [...this.list.children].forEach((option, other) => (option.ariaSelected = String(other === place)));
    const option = this.list.children[place];
    this.input.setAttribute("aria-activedescendant", option?.id ?? "");
    option?.scrollIntoView({ block: "nearest" });
  }
}
