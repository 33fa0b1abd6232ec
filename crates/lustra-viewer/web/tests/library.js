// The library in a browser, against formulas and against its own native pictures.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

import { PNG } from "pngjs";

/** @import { Tab } from "./browser.js" */

/** In steps of 255: the mean difference over the picture, and over its worst block of 8 × 8 pixels. */
const TOLERANCE = { mean: 1, block: 8 };

/** @type {(a: PNG, b: PNG) => typeof TOLERANCE} */
function difference(a, b) {
  assert.deepEqual([a.width, a.height], [b.width, b.height]);
  const blocks = new Array((a.width / 8) * (a.height / 8)).fill(0);
  a.data.forEach((value, at) => {
    const [x, y] = [(at >> 2) % a.width, Math.floor((at >> 2) / a.width)];
    blocks[(y >> 3) * (a.width / 8) + (x >> 3)] += Math.abs(value - b.data[at]) / (3 * 64);
  });
  return { mean: blocks.reduce((sum, block) => sum + block) / blocks.length, block: Math.max(...blocks) };
}

/** @param {Tab} tab */
async function openBench(tab) {
  const { backend, site } = tab.place;
  writeFileSync(`${site}/blank.html`, '<!doctype html><link rel="icon" href="data:,">');
  await tab.go("blank.html");
  const bench = await tab.page.evaluateHandle(
    async ({ backend, names, script }) => {
      const files = new Map();
      for (const name of names) files.set(name, new Uint8Array(await (await fetch(`showcase/${name}`)).arrayBuffer()));
      Object.assign(window, { showcaseFile: files.get.bind(files) });
      const library = await import(script);
      await library.default();
      return library.Bench.open(document.createElement("canvas"), backend);
    },
    { backend, names: readdirSync(`${site}/showcase`), script: "./library.js" },
  );
  assert.equal(await bench.evaluate((bench) => bench.backend()), backend === "webgl2" ? "gl" : "webgpu");
  return bench;
}

/** @type {Record<string, (tab: Tab) => Promise<void>>} */
export const libraryTests = {
  async "each pass meets its formula"(tab) {
    const bench = await openBench(tab);
    assert.ok((await bench.evaluate((bench) => bench.formulas())) > 0);
  },

  async "pictures match the native ones"(tab) {
    const [bench, { site, backend }] = [await openBench(tab), tab.place];
    const names = readdirSync(`${site}/native`);
    const wrong = [];
    assert.equal(names.length, 14);
    for (const name of names.filter((name) => backend === "webgpu" || !name.includes("indirect"))) {
      const png = Buffer.from(await bench.evaluate(async (bench, name) => [...(await bench.picture(name))], name));
      writeFileSync(`${site}/${backend}-${name}`, png);
      const { mean, block } = difference(PNG.sync.read(png), PNG.sync.read(readFileSync(`${site}/native/${name}`)));
      console.log(`  ${name}: mean ${mean.toFixed(2)}, worst block ${block.toFixed(2)}`);
      if (mean > TOLERANCE.mean || block > TOLERANCE.block) wrong.push(name);
    }
    assert.deepEqual(wrong, []);
  },
};
