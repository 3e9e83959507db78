// The concept picker: a combobox that asks the server, so that it is as quick for any size of taxonomy.
import { debounced, each, on } from "./fragments.js";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Picker {
  items = [];
  active = -1;

  constructor(root) {
    this.root = root;
    this.input = root.querySelector("input[type=text]");
    this.sent = element("input", { type: "hidden", name: this.input.name, value: this.input.dataset.id });
    this.list = element("ul", { id: `${this.input.id}-list`, role: "listbox", ariaLabel: "Concepts", tabIndex: -1 });
    root.append(this.sent, this.list);
    this.input.removeAttribute("name");
    this.input.setAttribute("aria-controls", this.list.id);
    Object.assign(this.input, { role: "combobox", ariaAutoComplete: "list" });
    this.show(false);

    const askSoon = debounced(() => this.ask(), 80);
    this.input.addEventListener("input", () => {
      this.sent.value = this.input.value;
      this.activate(-1);
      askSoon();
    });
    this.input.addEventListener("click", () => this.ask());
    this.input.addEventListener("blur", () => {
      this.show(false);
      requestAnimationFrame(() => this.showOwnName());
    });
    new ResizeObserver(() => this.showOwnName()).observe(this.input);
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  async ask() {
    const text = this.input.value;
    const url = new URL(this.root.dataset.picker, location);
    url.searchParams.set("q", text);
    const response = await fetch(url, { headers: { "X-Fragment": location.pathname } });
    const items = response.ok ? (await response.json()).items : [];
    if (text !== this.input.value || document.activeElement !== this.input) return;
    this.items = items;
    const nothing = element("li", { role: "option", ariaDisabled: "true", className: "muted" }, "No concept matches");
    this.list.replaceChildren(...(items.length ? items.map((item, place) => this.option(item, place)) : [nothing]));
    this.show(true);
    this.activate(text && items.length ? 0 : -1);
  }

  option(item, place) {
    const note = [item.labels.slice(0, -1).join(" › "), item.synonym && `also “${item.synonym}”`];
    const properties = { id: `${this.list.id}-${place}`, role: "option", onclick: () => this.pick(item) };
    return element("li", properties, item.labels.at(-1), element("small", {}, note.filter(Boolean).join(" · ")));
  }

  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.list.hidden) this.ask();
    else if (step) this.activate(Math.min(Math.max(this.active + step, 0), this.items.length - 1));
    else if (event.key === "Enter" && this.active >= 0) this.pick(this.items[this.active]);
    else if (event.key === "Escape" && !this.list.hidden) this.show(false);
    else return;
    event.preventDefault();
  }

  pick(item) {
    if ("multiple" in this.root.dataset) {
      const remove = element("button", { type: "button", ariaLabel: `Remove ${item.labels.at(-1)}` }, "×");
      remove.dataset.remove = "";
      const value = element("input", { type: "hidden", name: this.sent.name, value: item.id });
      const chips = this.root.querySelector(".chips");
      if (![...chips.querySelectorAll("input")].some((chosen) => chosen.value === item.id)) {
        chips.append(element("li", { className: "chip" }, value, element("span", {}, item.labels.join(" › ")), remove));
      }
      this.input.value = this.sent.value = "";
    } else {
      this.input.value = item.labels.join(" > ");
      this.sent.value = item.id;
      this.showOwnName();
    }
    this.show(false);
    this.root.dispatchEvent(new Event("input", { bubbles: true }));
    this.root.dispatchEvent(new CustomEvent("picked", { bubbles: true, detail: item }));
  }

  // A path that is too long for the box loses its beginning, not the concept at its end.
  showOwnName() {
    this.input.scrollLeft = this.input.scrollWidth;
    this.input.title = this.input.value;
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

each("[data-picker]", (root) => new Picker(root));

on("click", ".picker [data-remove]", (button) => {
  const root = button.closest(".picker");
  button.closest("li").remove();
  root.dispatchEvent(new Event("input", { bubbles: true }));
  root.querySelector("input[type=text]").focus();
});
