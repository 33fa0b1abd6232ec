// The element and the page, worked as a person would and judged by their pixels.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { backendOf, command, drag, drop, expectLit, heard, levelOf, press, set } from "./acts.js";
import { BLACK, BLUE, GREEN, LEFT, LIBRARY, RED, RIGHT, SLATE, WHITE } from "./fixtures.js";

/** @import { Tab } from "./browser.js" */

/** Counts the requests for a file from now on. @type {(tab: Tab, name: string) => () => number} */
function countFetches(tab, name) {
  let count = 0;
  tab.page.context().on("request", (request) => (count += Number(request.url().endsWith(name))));
  return () => count;
}

/** Watches the picture of the room go from the light that its walls give off to all its light. @type {(tab: Tab, backend: string) => Promise<void>} */
async function expectRefinement(tab, backend) {
  const [fetches, grey] = [countFetches(tab, "refiner_bg.wasm"), (/** @type {number} */ light) => Array(3).fill(levelOf(light))];
  await tab.go("bare.html");
  for (const [name, value] of Object.entries({ backend, quality: "interactive", settings: "room.toml", src: "room.obj" })) await set(tab, name, value);
  await tab.expect("the walls' own light", [[12, 12], grey(0.2)]);
  await tab.rest();
  assert.deepEqual([await backendOf(tab), fetches()], [backend, Number(backend === "cpu") * 2]);
  await set(tab, "quality", "auto");
  await tab.expect("all the light", [[12, 12], grey(0.4)]);
  await set(tab, "quality", "interactive");
  await tab.expect("no refinement", [[12, 12], grey(0.2)]);
}

/** @type {Record<string, (tab: Tab) => Promise<void>>} */
export const viewerTests = {
  async "the element follows its attributes, tells of loads and errors, and outlives its context"(tab) {
    await tab.go("embedding.html");
    assert.deepEqual(await heard(tab, 0), { type: "load", name: "pair.obj", triangles: 4, warnings: [] });
    assert.equal(await backendOf(tab), tab.place.backend);
    await expectLit(tab, 0.5);
    await set(tab, "exposure", "-1");
    await expectLit(tab, 0.25);

    tab.expected = /status of 404/;
    await set(tab, "src", "absent.glb");
    assert.deepEqual(await heard(tab, 1), { type: "error", message: "absent.glb cannot be read: its server answers 404" });
    await set(tab, "src", "broken.obj");
    assert.match((await heard(tab, 2)).message, /^broken\.obj:2: /);
    await tab.page.getByRole("alert").getByText("broken.obj:2").waitFor();
    await expectLit(tab, 0.25);

    tab.expected = /lost|Instance reference no longer exists/i;
    const restoring = tab.page.getByText("Restoring").waitFor();
    await (await tab.page.context().browser()?.newBrowserCDPSession())?.send("Browser.crashGpuProcess");
    await restoring;
    await set(tab, "exposure", "-2");
    await expectLit(tab, 0.125);

    // The other interface is there only beside WebGPU.
    await set(tab, "backend", tab.place.backend === "webgl2" ? "webgpu" : "webgl2");
    if (tab.place.backend === "webgl2") {
      assert.match((await heard(tab, 3)).message, /^Nothing can be drawn: this browser offers no WebGPU/);
      await set(tab, "backend", "webgl2");
    }
    await set(tab, "exposure", "1");
    await expectLit(tab, 1);
    assert.equal(await backendOf(tab), "webgl2");

    await set(tab, "auto-rotate", "");
    await tab.expect("the back of the model", [[135, 190], BLUE]);
  },

  async "the page opens a folder and a drop, and follows mouse, keys and fingers"(tab) {
    const { page, place } = tab;
    await tab.go("index.html?quality=interactive&environment=none");
    await tab.rest();
    await page.locator("lustra-viewer").evaluate((element) => {
      element.addEventListener("error", (event) => console.error(Reflect.get(event, "detail").message));
    });
    /** @type {string[]} */
    const requests = [];
    page.context().on("request", (request) => requests.push(request.url()));
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(tab, /folder/i)]);
    await chooser.setFiles(`${place.site}/pair`);
    await page.waitForFunction(() => document.title === "pair.obj - Lustra");

    await page.keyboard.type("1c");
    await tab.expect("base colours from the front", [LEFT, RED], [RIGHT, BLUE]);
    await tab.expect("the side panel and all of the top bar", [[657, 377], [31, 33, 37]], [[657, 2], [31, 33, 37]]);
    // A drag over the picture's height is half a turn.
    await drag(tab, [10, 300], [356, 300]);
    await tab.expect("base colours from behind", [LEFT, BLUE], [RIGHT, RED]);

    await drop(tab, { "pair.mtl": LIBRARY.replace("Kd 0 0 1", "Kd 0 1 0") });
    await tab.expect("the dropped library", [LEFT, GREEN], [RIGHT, RED]);

    await page.keyboard.type("cc");
    await tab.expect("a roughness of 1", [LEFT, WHITE], [RIGHT, WHITE]);
    await page.touchscreen.tap(LEFT[0], LEFT[1] + 30);
    await tab.expect("the slider of its roughness", [[520, 195], [61, 126, 201]]);
    await tab.rest();
    await drag(tab, [565, 195], [400, 195]);
    await tab.expect("a roughness of 0 on the tapped square alone", [LEFT, BLACK], [RIGHT, WHITE]);

    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("F12")]);
    const saved = PNG.sync.read(readFileSync(await download.path()));
    assert.deepEqual([download.suggestedFilename(), saved.width, saved.height], ["pair.png", 330, 346]);
    await page.keyboard.press("Control+c");
    await tab.rest();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^lustra render .* --set right\.roughness=0$/);

    // Closing two fingers to a quarter of their gap shrinks the squares to 37 pixels each.
    for (const [type, gap] of /** @type {const} */ ([["touchStart", 120], ["touchMove", 30]])) {
      const touchPoints = [-1, 1].map((side, id) => ({ id, x: 165 + side * gap, y: 100 }));
      await tab.session.send("Input.dispatchTouchEvent", { type, touchPoints });
      if (type === "touchStart") await page.waitForTimeout(1500);
    }
    await tab.expect("the squares shrink", [RIGHT, SLATE]);
    await tab.session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await tab.rest();
    // By its size alone: if the fingers' moves fall in two frames, the picture also pans a little.
    const { data, width } = await tab.screen();
    const isWhite = (/** @type {number} */ at) => at % width < 330 && at > 34 * width && data[4 * at] > 250;
    const area = [...Array(data.length / 4).keys()].filter(isWhite).length;
    assert.ok(Math.abs(Math.sqrt(area) - 37) < 3, `the white square has ${area} pixels`);
    assert.deepEqual(requests.filter((url) => !url.startsWith("blob:")), []);
  },

  async "a picture at rest is refined"(tab) {
    if (tab.place.backend === "webgpu") return expectRefinement(tab, "webgpu");
    await tab.go("index.html?model=pair/pair.obj&environment=half.hdr");
    await tab.page.waitForFunction(() => document.title === "pair.obj - Lustra");
    assert.match(await command(tab), / --quality high/);
  },
};

/** Those that the graphics interface has no bearing on. @type {Record<string, (tab: Tab) => Promise<void>>} */
export const hostTests = {
  "the CPU draws and refines": (tab) => expectRefinement(tab, "cpu"),

  async "the importers and the font are fetched when they are first needed"(tab) {
    const [fetches, fonts] = ["importers_bg.wasm", "text.ttf"].map((name) => countFetches(tab, name));
    await tab.go("embedding.html");
    await heard(tab, 0);
    assert.deepEqual([fetches(), fonts()], [0, 0]);

    await set(tab, "src", "stage/pair.usda");
    assert.deepEqual(await heard(tab, 1), { type: "load", name: "pair.usda", triangles: 4, warnings: [] });
    await tab.rest();
    const { data, width } = await tab.screen();
    const strongest = (/** @type {number[]} */ [x, y]) => [0, 1, 2].filter((at) => data[4 * (y * width + x) + at] > 128);
    assert.deepEqual([LEFT, RIGHT].map(strongest), [[0], [1]]);

    await set(tab, "src", "stage/cut.usda");
    assert.match((await heard(tab, 2)).message, /^cut\.usda/);
    tab.expected = /status of 404/;
    await set(tab, "src", "stage/everything.fbx");
    const { triangles, warnings } = await heard(tab, 3);
    assert.deepEqual([triangles, warnings.length, fetches()], [3, 1, 1]);
    assert.match(warnings[0], /colour\.tga/);
    await Promise.all([tab.page.context().waitForEvent("response", (answer) => answer.ok() && answer.url().endsWith("text.ttf")), set(tab, "controls", "")]);
  },

  async "each format gives the triangles that the command line finds"(tab) {
    const folder = `${tab.place.site}/formats`;
    cpSync(new URL("../../../lustra-formats/tests/fixtures", import.meta.url), folder, { recursive: true });
    mkdirSync(`${folder}/3D`, { recursive: true });
    cpSync(`${folder}/everything.model`, `${folder}/3D/3dmodel.model`);
    const zip = (/** @type {string[]} */ ...names) => execFileSync("python3", ["-m", "zipfile", "-c", ...names], { cwd: folder });
    zip("packed.3mf", "3D");
    zip("packed.usdz", "everything.usdc");
    zip("packed.zae", "everything.dae");
    zip("packed.zip", "../pair");
    writeFileSync(`${folder}/packed.stl.gz`, gzipSync(readFileSync(`${folder}/everything.stl`)));
    const plain = "dae fbx gltf obj ply stl usda usdc".split(" ").map((extension) => `everything.${extension}`);
    const names = [...plain, "wave-draco.glb", "wave-meshopt-v1.glb", "packed.3mf", "packed.usdz", "packed.zae", "packed.stl.gz", "packed.zip"];

    tab.expected = /status of 404/;
    await tab.go("bare.html");
    await set(tab, "quality", "interactive");
    await set(tab, "environment", "none");
    await set(tab, "shading", "stylized");
    await set(tab, "controls", "");
    await tab.page.locator("lustra-viewer").evaluate((element) => Object.assign(element.style, { width: "600px", height: "100px" }));
    for (const [number, name] of names.entries()) {
      await (name.endsWith(".zip") ? drop(tab, { [name]: readFileSync(`${folder}/${name}`) }) : set(tab, "src", `formats/${name}`));
      const { type, triangles, message } = await heard(tab, number);
      const report = JSON.parse(String(execFileSync(tab.place.lustra, ["inspect", "--json", `${folder}/${name}`], { stdio: "pipe" })));
      assert.deepEqual([name, type, triangles, message], [name, "load", report.triangles, undefined]);
    }
  },
};
