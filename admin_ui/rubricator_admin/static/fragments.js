// Fetches a piece of a page from the server and puts it in place.

const pending = new WeakMap();
const polled = new WeakMap();

/** A later request for the same target replaces an earlier one. Resolves to the response, or to null if there is none. */
export async function load(target, url, options = {}) {
  pending.get(target)?.abort();
  const controller = new AbortController();
  pending.set(target, controller);
  const headers = {
    "X-Fragment": location.pathname + location.search,
    "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content,
  };
  const polling = "poll" in target.dataset;
  target.classList.toggle("loading", !polling);
  try {
    const response = await fetch(url, { ...options, headers, signal: controller.signal });
    const html = await response.text();
    // Drawing the same progress again would restart its animation.
    if (response.status !== 204 && !(polling && polled.get(target) === html)) {
      polled.set(target, html);
      target.innerHTML = html;
      target.dispatchEvent(new CustomEvent("fragment", { bubbles: true }));
    }
    return response;
  } catch (error) {
    polled.delete(target);
    if (error.name !== "AbortError") target.textContent = "The server cannot be reached just now.";
    return null;
  } finally {
    if (pending.get(target) === controller) target.classList.remove("loading");
  }
}

/** Calls `setUp` for each matching element, now and in every fragment that arrives. */
export function each(selector, setUp) {
  const visit = (root) => root.querySelectorAll(selector).forEach(setUp);
  visit(document);
  document.addEventListener("fragment", (event) => visit(event.target));
}

/** Calls `handle` with the matching element when an event comes from inside one. */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
