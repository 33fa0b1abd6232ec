// The element and the page, worked as a person would and judged by their pixels.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

import { PNG } from "pngjs";

/** @import { Tab } from "./browser.js" */
/** @import { LustraViewer } from "../site/lustra-viewer.js" */

/** Two squares side by side, which face +Z. */
const PAIR = `mtllib pair.mtl\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\nvt 0 0
usemtl left\nf 1/1 2/1 3/1 4/1\nusemtl right\nf 2 5 6 3\n`;
const LIBRARY = "newmtl left\nPr 1\nKs 0 0 0\nmap_Kd maps/red one.png\nnewmtl right\nKd 0 0 1\nKs 0 0 0\nPr 1\n";
const [RED, GREEN, BLUE, WHITE, BLACK, SLATE] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0], [58, 61, 68]];
/** Points on the two squares, in a picture 330 wide. */
const [LEFT, RIGHT] = [[90, 207], [240, 207]];

/** The same squares, with the left one's colour in a texture that a second layer names. */
const square = (/** @type {number} */ x) => `point3f[] points = [(${x}, -1, 0), (${x + 2}, -1, 0), (${x + 2}, 1, 0), (${x}, 1, 0)]
int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\nuniform token subdivisionScheme = "none"
texCoord2f[] primvars:st = [(0, 0)]`;
const STAGE = `#usda 1.0\n(subLayers = [@looks.usda@])\ndef Mesh "Left" {\n${square(-2)}\nrel material:binding = </M>\n}
def Mesh "Right" {\n${square(0)}\ncolor3f[] primvars:displayColor = [(0, 1, 0)]\n}`;
const LOOKS = `#usda 1.0\ndef Material "M" {\ntoken outputs:surface.connect = </M/S.outputs:surface>
def Shader "S" {\nuniform token info:id = "UsdPreviewSurface"\ncolor3f inputs:diffuseColor.connect = </M/T.outputs:rgb>\n}
def Shader "T" {\nuniform token info:id = "UsdUVTexture"\nasset inputs:file = @maps/red one.png@\n}\n}`;

const EMBEDDING = `<!doctype html><link rel="icon" href="data:,"><body style="margin: 0">
<lustra-viewer src="pair/pair.obj" environment="half.hdr" tonemap="none" quality="interactive"
  style="width: 330px; height: 380px"></lustra-viewer>
<script>
  window.heard = [];
  for (const type of ["load", "error"]) {
    document.querySelector("lustra-viewer").addEventListener(type, (event) => heard.push({ type, ...event.detail }));
  }
</script>
<script type="module" src="lustra-viewer.js"></script>`;

/** @param {string} site */
export function writeFixtures(site) {
  ["pair", "stage"].forEach((folder) => mkdirSync(`${site}/${folder}/maps`, { recursive: true }));
  const red = Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([...RED, 255]) });
  // Each texel is 128 × 2^(128 − 136), a radiance of one half.
  const half = Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), Buffer.alloc(32, 128)]);
  const files = {
    "embedding.html": EMBEDDING,
    "half.hdr": half,
    "broken.obj": "v 0 0 0\nf 1 2 3\n",
    "pair/pair.obj": PAIR,
    "pair/pair.mtl": LIBRARY,
    "stage/pair.usda": STAGE,
    "stage/looks.usda": LOOKS,
    "stage/maps/red one.png": PNG.sync.write(red),
    "stage/cut.usda": STAGE.slice(0, 99),
    "stage/everything.fbx": readFileSync(new URL("../../../lustra-formats/tests/fixtures/everything.fbx", import.meta.url)),
    "pair/maps/red one.png": PNG.sync.write(red),
  };
  Object.entries(files).forEach(([name, contents]) => writeFileSync(`${site}/${name}`, contents));
}

/** @type {(tab: Tab, name: string, value: string) => Promise<void>} */
const set = (tab, name, value) =>
  tab.page.locator("lustra-viewer").evaluate((element, [name, value]) => element.setAttribute(name, value), [name, value]);

/** The element's event with this number. @type {(tab: Tab, number: number) => Promise<any>} */
const heard = async (tab, number) => (await tab.page.waitForFunction(`heard[${number}]`)).jsonValue();

/** @type {(tab: Tab) => Promise<string>} */
const backendOf = (tab) =>
  tab.page.locator("lustra-viewer").evaluate((element) => /** @type {LustraViewer} */ (element).activeBackend);

/** A matte surface returns its colour times the radiance around it. @type {(tab: Tab, radiance: number) => Promise<void>} */
function expectLit(tab, radiance) {
  const level = 255 * (1.055 * radiance ** (1 / 2.4) - 0.055);
  return tab.expect(`the squares under ${radiance}`, [LEFT, [level, 0, 0]], [RIGHT, [0, 0, level]]);
}

/** @type {(tab: Tab, from: number[], to: number[]) => Promise<void>} */
async function drag(tab, from, to) {
  const { mouse } = tab.page;
  await mouse.move(from[0], from[1]);
  await mouse.down();
  await mouse.move(to[0], to[1]);
  await mouse.up();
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

  async "the importers are fetched for the first file that needs them"(tab) {
    /** @type {string[]} */
    const requests = [];
    tab.page.context().on("request", (request) => requests.push(request.url()));
    const fetches = () => requests.filter((url) => url.endsWith("importers_bg.wasm")).length;
    await tab.go("embedding.html");
    await heard(tab, 0);
    assert.equal(fetches(), 0);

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
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.mouse.click(260, 262)]);
    await chooser.setFiles(`${place.site}/pair`);
    await page.waitForFunction(() => document.title === "pair.obj - Lustra");

    await page.keyboard.type("1c");
    await tab.expect("base colours from the front", [LEFT, RED], [RIGHT, BLUE]);
    await tab.expect("the side panel and all of the top bar", [[657, 377], [31, 33, 37]], [[657, 2], [31, 33, 37]]);
    // A drag over the picture's height is half a turn.
    await drag(tab, [10, 300], [356, 300]);
    await tab.expect("base colours from behind", [LEFT, BLUE], [RIGHT, RED]);

    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "pair.mtl"));
      return transfer;
    }, LIBRARY.replace("Kd 0 0 1", "Kd 0 1 0"));
    await page.dispatchEvent("lustra-viewer", "drop", { dataTransfer });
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
      if (type === "touchStart") await tab.rest();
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
};
