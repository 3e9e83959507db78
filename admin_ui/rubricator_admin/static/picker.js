// The concept picker: a combobox that asks the server, so that it is as quick for any size of taxonomy.
import { Combobox, element } from "./combobox.js";
import { each, on } from "./fragments.js";

class Picker extends Combobox {
  constructor(root) {
    super(root, root.querySelector("input[type=text]"), root.dataset.picker, "Concepts");
    this.sent = element("input", { type: "hidden", name: this.input.name, value: this.input.dataset.id });
    this.list.before(this.sent);
    this.input.removeAttribute("name");
    this.input.addEventListener("input", () => (this.sent.value = this.input.value));
    this.input.addEventListener("click", () => this.ask());
    this.input.addEventListener("blur", () => requestAnimationFrame(() => this.showOwnName()));
    new ResizeObserver(() => this.showOwnName()).observe(this.input);
  }

  offer(items, text) {
    const nothing = element("li", { role: "option", ariaDisabled: "true", className: "muted" }, "No concept matches");
    this.list.replaceChildren(...(items.length ? items.map((item, place) => this.concept(item, place)) : [nothing]));
    this.show(true);
    this.activate(text && items.length ? 0 : -1);
  }

  concept(item, place) {
    const note = [item.labels.slice(0, -1).join(" › "), item.synonym && `also “${item.synonym}”`];
    return this.option(item, place, item.labels.at(-1), element("small", {}, note.filter(Boolean).join(" · ")));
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
}

each("[data-picker]", (root) => new Picker(root));

on("click", ".picker [data-remove]", (button) => {
  const root = button.closest(".picker");
  button.closest("li").remove();
  root.dispatchEvent(new Event("input", { bubbles: true }));
  root.querySelector("input[type=text]").focus();
});
