// What the element says over the picture: what it is busy with, and each error until it is mended or closed.

/** @type {(text: string, act: () => void) => HTMLButtonElement} */
export function button(text, act) {
  const made = Object.assign(document.createElement("button"), { textContent: text, onclick: act });
  // Or the viewer would take them for its own.
  for (const type of ["pointerdown", "keydown"]) made.addEventListener(type, (event) => event.stopPropagation());
  return made;
}

export class Notices {
  root = Object.assign(document.createElement("div"), { className: "notices" });
  #status = Object.assign(document.createElement("div"), { role: "status" });
  #alert = Object.assign(document.createElement("div"), { role: "alert" });
  /** By what each is about. @type {Map<string, string>} */
  #errors = new Map();
  #isShown;
  #close;

  /** @param {(about: string) => boolean} isShown @param {(about: string) => void} closed */
  constructor(isShown, closed) {
    this.#isShown = isShown;
    this.#close = button("Close", () => {
      [...this.#errors.keys()].filter(isShown).forEach((about) => {
        this.judge(about, undefined);
        closed(about);
      });
    });
    this.root.append(this.#alert, this.#status);
  }

  /** @param {string} text */
  set status(text) {
    this.#status.textContent = text;
  }

  /** With no message, the error about this has gone. @type {(about: string, message: string | undefined) => void} */
  judge(about, message) {
    if (message === undefined) this.#errors.delete(about);
    else this.#errors.set(about, message);
    this.update();
  }

  update() {
    const shown = [...this.#errors].filter(([about]) => this.#isShown(about));
    const lines = shown.map(([, textContent]) => Object.assign(document.createElement("p"), { textContent }));
    this.#alert.replaceChildren(...lines, ...(lines.length > 0 ? [this.#close] : []));
  }

  clear() {
    this.#errors.clear();
    this.update();
  }
}
