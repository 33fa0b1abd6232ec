// Has pictures drawn by another worker, which is started, and its WebAssembly fetched, when it is first needed.

import { startWorker } from "./workers.js";

/** @import { FromRefiner, Order, Sources, ToRefiner } from "./messages.js" */

export class Refining {
  /** @type {Worker | undefined} */
  #worker;
  /** What it has been given. @type {Sources} */
  #given = {};
  #ticket = 0;
  #receive;

  /** @param {(answer: FromRefiner) => void} receive */
  constructor(receive) {
    this.#receive = receive;
  }

  /** Replaces what is being drawn. @param {Order} order @param {Sources} sources */
  draw(order, { model, environment }) {
    if (!this.#worker) {
      this.#worker = startWorker("refining-worker.js");
      this.#worker.onmessage = (event) => this.#answer(event.data);
      this.#worker.onerror = (event) => {
        // Or the page would take it for the viewer's own.
        event.preventDefault();
        this.#answer({ ticket: this.#ticket, error: `the picture cannot be drawn: ${event.message ?? "refining-worker.js did not load"}` });
      };
    }
    const news = {
      model: model === this.#given.model ? undefined : model,
      environment: environment === this.#given.environment ? undefined : environment,
    };
    [this.#given, this.#ticket] = [{ model, environment }, order.ticket];
    this.#send({ order, ...news });
  }

  stop() {
    this.#send({});
  }

  /** Frees its memory and its device. */
  close() {
    this.#worker?.terminate();
    [this.#worker, this.#given] = [undefined, {}];
  }

  /** @param {ToRefiner} message */
  #send(message) {
    this.#worker?.postMessage(message);
  }

  /** @param {FromRefiner} answer */
  #answer(answer) {
    if (!("error" in answer)) return this.#receive(answer);
    // It may have run out of memory or lost its device, so the next picture gets a new one.
    this.close();
    this.#receive({ ticket: this.#ticket, error: answer.error });
  }
}
