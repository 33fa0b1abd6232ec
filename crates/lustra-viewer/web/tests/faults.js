// Ways in which a viewer goes wrong: input that comes at once, state that goes stale, servers, and people's habits.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { command, drag, drop, expectLit, heard, pointOn, press, set } from "./acts.js";
import { BLUE, GREEN, LEFT, LIBRARY, PAIR, RED, RIGHT, SLATE } from "./fixtures.js";

/** @import { Tab } from "./browser.js" */

/** The page with base colours from the front, and the left square's material. @type {(tab: Tab, model: string) => Promise<void>} */
async function openPicked(tab, model) {
  await tab.go(`index.html?model=${model}&quality=interactive&environment=none`);
  await tab.page.waitForFunction(() => document.title.endsWith(" - Lustra"));
  await tab.page.keyboard.type("1c");
  await tab.expect("the left square", [LEFT, RED]);
  await tab.page.mouse.click(LEFT[0], LEFT[1] + 30);
}

/** Mouse events with no frame between them. @type {(tab: Tab, events: [string, number[]][]) => Promise<void>} */
const atOnce = (tab, events) =>
  tab.page.locator("lustra-viewer").evaluate((element, events) => {
    element.setPointerCapture = () => {};
    for (const [type, [clientX, clientY]] of events) element.dispatchEvent(new PointerEvent(`pointer${type}`, { clientX, clientY, isPrimary: true }));
  }, events);

/** @param {Tab} tab */
const roughness = async (tab) => Number(await tab.page.getByRole("slider", { name: "Roughness" }).first().getAttribute("aria-valuenow"));

/** @type {Record<string, (tab: Tab) => Promise<void>>} */
export const faultTests = {
  async "input that falls in one frame"(tab) {
    await openPicked(tab, "pair/pair.obj");
    const [from, to] = [await pointOn(tab, "slider", "Roughness", 0.95), await pointOn(tab, "slider", "Roughness", 0.5)];
    await atOnce(tab, [["down", from], ["move", to], ["up", to], ["move", [20, 60]]]);
    await tab.rest();
    assert.ok(Math.abs((await roughness(tab)) - 0.5) < 0.03);

    // A finger that goes up from the slider scrolls the panel.
    const [x, y] = await pointOn(tab, "slider", "Roughness", 0.1);
    for (const [type, rise] of /** @type {const} */ ([["touchStart", 0], ["touchMove", 30], ["touchMove", 60]])) {
      await tab.session.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y: y - rise }] });
      await tab.rest();
    }
    await tab.session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    assert.ok((await pointOn(tab, "slider", "Roughness"))[1] < y - 40 && Math.abs((await roughness(tab)) - 0.5) < 0.03);

    // The double click is on the right square, whose point comes to the middle.
    /** @type {(place: number[]) => [string, number[]][]} */
    const click = (place) => [["down", place], ["up", place]];
    await atOnce(tab, [...click(LEFT), ["down", [20, 60]], ["move", [32, 60]], ["up", [32, 60]], ...click(RIGHT), ...click(RIGHT), ["move", LEFT]]);
    await tab.expect("the right square in the middle", [[145, 207], BLUE]);
  },

  async "errors last as long as their cause"(tab) {
    const alert = tab.page.getByRole("alert");
    tab.expected = /status of 404/;
    await tab.go("embedding.html");
    await heard(tab, 0);
    await set(tab, "exposure", "bright");
    await set(tab, "environment", "missing.hdr");
    await alert.getByText("missing.hdr").waitFor();
    await set(tab, "src", "pair/pair.obj?again");
    assert.equal((await heard(tab, 3)).type, "load");
    assert.equal(await alert.getByText(/bright|missing\.hdr/).count(), 2);
    await set(tab, "exposure", "0");
    await set(tab, "environment", "cut.hdr");
    await alert.getByText("cut.hdr").waitFor();
    await set(tab, "environment", "half.hdr");
    await alert.getByRole("button").waitFor({ state: "detached" });
    await set(tab, "src", "broken.obj");
    await alert.getByRole("button", { name: "Close" }).click();
    assert.equal(await alert.textContent(), "");
  },

  async "state follows the model that is shown"(tab) {
    await openPicked(tab, "seat.gltf");
    await press(tab, "View");
    await press(tab, /^Variant/);
    await press(tab, /Moss/);
    await press(tab, "Material");
    await tab.expect("the variant", [LEFT, GREEN]);
    await tab.page.mouse.click(...(await pointOn(tab, "slider", "Roughness")));
    assert.match(await command(tab), / --set moss\.roughness=0\.[45]/);

    // The picture settles with the colour picker open, which has changed nothing.
    await press(tab, "Base colour");
    assert.doesNotMatch(await command(tab), /base_color=/);

    // Another model of the same name is framed, and takes the files that come after a failure.
    await drop(tab, { "model.obj": PAIR.replace(/^v (.*) 0$/gm, "v $1 500") });
    await tab.page.waitForFunction(() => document.title === "model.obj - Lustra");
    await drag(tab, [10, 300], [100, 300]);
    await drop(tab, { "model.obj": PAIR, "pair.mtl": LIBRARY });
    await tab.expect("the second model", [[200, 207], BLUE]);
    await drop(tab, { "cut.glb": "glTF" });
    await tab.page.getByRole("button", { name: "Close" }).waitFor();
    await drop(tab, { "red one.png": readFileSync(`${tab.place.site}/pair/maps/red one.png`) });
    await tab.expect("its texture", [[120, 200], RED]);
  },

  async "servers that hang, redirect and fail"(tab) {
    const server = createServer((request, response) => {
      const [, how, ...rest] = decodeURIComponent(request.url ?? "").split("/");
      const [name, headers] = [rest.join("/").replace("a b", "pair"), { "Access-Control-Allow-Origin": "*" }];
      if (how === "moved") response.writeHead(302, { ...headers, Location: "/here/pair.obj" }).end();
      else if (how === "busy" && name.endsWith(".png")) response.writeHead(503, headers).end();
      else if (how !== "hanging" || !name.endsWith(".png")) response.writeHead(200, headers).end(readFileSync(`${tab.place.site}/pair/${name}`));
      else server.emit("hung", response);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
    try {
      await tab.go("embedding.html");
      await heard(tab, 0);
      const [[response]] = await Promise.all([once(server, "hung"), set(tab, "src", `${address}/hanging/pair.obj`)]);
      await Promise.all([once(response, "close"), set(tab, "src", `${address}/moved/a b.obj`)]);
      assert.deepEqual(await heard(tab, 1), { type: "load", name: "a b.obj", triangles: 4, warnings: [] });
      await expectLit(tab, 0.5);

      tab.expected = /status of 503/;
      await set(tab, "src", `${address}/busy/pair.obj`);
      assert.match((await heard(tab, 2)).message, /red one\.png cannot be read: its server answers 503/);
    } finally {
      server.close().closeAllConnections();
    }
  },

  async "habits from other programs"(tab) {
    const { page } = tab;
    await tab.go("embedding.html");
    await heard(tab, 0);
    const element = page.getByRole("application", { name: "pair.obj" });
    await element.evaluate((element) => Object.assign(element, { src: "pair/pair.obj?again", alt: "pair.obj, two squares" }));
    assert.equal((await heard(tab, 1)).type, "load");
    assert.equal(await element.getAttribute("aria-label"), "pair.obj, two squares");
    assert.equal(await page.locator("canvas").evaluate((canvas) => getComputedStyle(canvas).touchAction), "pan-y");

    await page.keyboard.press("Tab");
    for (let times = 0; times < 8; times += 1) await page.keyboard.press("PageDown");
    await tab.expect("a speck", [LEFT, SLATE], [RIGHT, SLATE]);
    await page.getByRole("button", { name: "Reset view" }).click();
    await expectLit(tab, 0.5);

    await openPicked(tab, "pair/pair.obj");
    const slider = page.getByRole("slider", { name: "Roughness" }).first();
    await slider.waitFor();
    for (let tabs = 0; !(await slider.evaluate((element) => element.matches(":focus"))); tabs += 1) {
      assert.ok(tabs < 40, "Tab never reaches the slider");
      await page.keyboard.press("Tab");
    }
    await tab.rest();
    await page.keyboard.press("ArrowLeft");
    assert.match(await command(tab), / --set left\.roughness=0\.9/);
    await page.keyboard.press("Control+z");
    assert.doesNotMatch(await command(tab), /--set|--up/);
  },
};
