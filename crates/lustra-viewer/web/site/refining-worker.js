// Draws one picture after another, in steps between which a later message can replace it.

import init, { Refiner } from "./refiner.js";
import { textOf } from "./workers.js";

/** @import { FromRefiner, Order, Source, Sources, ToRefiner } from "./messages.js" */

/** @type {Promise<Refiner> | undefined} */
let opened;
/** What is to be drawn. @type {Order | undefined} */
let wanted;
/** What has come and is not loaded yet. @type {Sources} */
let news = {};
/** @type {Source["sideFiles"]} */
let sideFiles = new Map();
let isAtWork = false;

Object.assign(globalThis, { lustraHost: { sideFile: (/** @type {string} */ reference) => sideFiles.get(reference) } });

/** @type {(message: FromRefiner) => void} */
const post = (message) => postMessage(message, "pixels" in message ? [message.pixels.buffer] : []);

/** @param {Order} order */
async function draw(order) {
  opened ??= init().then(
    () => Refiner.open(order.backend),
    () => Promise.reject(new Error("refiner_bg.wasm cannot be fetched")),
  );
  const refiner = await opened;
  if (order !== wanted) return;
  const { model, environment } = news;
  [news, sideFiles] = [{}, model?.sideFiles ?? sideFiles];
  if (model) refiner.loadModel(model.name, model.bytes, model.isTranscoded);
  sideFiles.clear();
  if (environment) refiner.loadEnvironment(environment.name, environment.bytes);
  refiner.start(order.choice, order.settings);
  while (order === wanted) {
    const step = await refiner.step();
    const { share, width, pixels } = step;
    step.free();
    post({ ticket: order.ticket, share, width, pixels });
    if (share >= 1 && order === wanted) wanted = undefined;
    // Lets messages in.
    await new Promise((done) => setTimeout(done));
  }
}

onmessage = async (/** @type {MessageEvent<ToRefiner>} */ { data }) => {
  wanted = data.order;
  news = { model: data.model ?? news.model, environment: data.environment ?? news.environment };
  if (isAtWork) return;
  isAtWork = true;
  try {
    while (wanted) await draw(wanted);
  } catch (error) {
    post({ ticket: wanted?.ticket ?? 0, error: `the picture cannot be drawn: ${textOf(error)}` });
  }
  isAtWork = false;
};
