// An unseen element for each widget that the viewer paints, which Tab reaches and a screen reader names.

/** @import { Control, ToWorker } from "./messages.js" */

export class Controls {
  root = Object.assign(document.createElement("div"), { className: "controls" });
  /** @type {Map<string, HTMLElement>} */
  #elements = new Map();
  #send;

  /** @param {(message: ToWorker) => void} send */
  constructor(send) {
    this.#send = send;
    this.root.addEventListener("focusout", () => send({ kind: "control", id: "", isClick: false }));
  }

  /** An element that stays is not moved, or it would lose the focus. @param {Control[]} controls */
  show(controls) {
    const elements = new Map(controls.map(({ id }) => [id, this.#elements.get(id) ?? this.#create(id)]));
    for (const [id, element] of this.#elements) {
      if (elements.has(id)) continue;
      if (element.matches(":focus")) /** @type {HTMLElement} */ (/** @type {ShadowRoot} */ (this.root.getRootNode()).host).focus();
      element.remove();
    }
    this.#elements = elements;
    [...elements.values()].forEach((element, at) => {
      const { role, name, value, on, box } = controls[at];
      const state = on === null ? {} : { [role === "checkbox" ? "ariaChecked" : "ariaPressed"]: String(on) };
      Object.assign(element, { role, ariaLabel: name, ariaValueNow: value?.toPrecision(3) ?? null }, state);
      const [left, top, width, height] = (box ?? [0, 0, 1, 1]).map((length) => `${length}px`);
      Object.assign(element.style, { left, top, width, height });
      if (this.root.children[at] !== element) this.root.insertBefore(element, this.root.children[at] ?? null);
    });
  }

  /** @param {string} id */
  #create(id) {
    return Object.assign(document.createElement("div"), {
      tabIndex: 0,
      onfocus: () => this.#send({ kind: "control", id, isClick: false }),
      onclick: () => this.#send({ kind: "control", id, isClick: true }),
    });
  }
}
