// What a person or a page does to the element.

import { LEFT, RIGHT } from "./fixtures.js";

/** @import { Tab } from "./browser.js" */
/** @import { LustraViewer } from "../site/lustra-viewer.js" */

/** In sRGB. @param {number} radiance */
export const levelOf = (radiance) => 255 * (1.055 * radiance ** (1 / 2.4) - 0.055);

/** @type {(tab: Tab, name: string, value: string) => Promise<void>} */
export const set = (tab, name, value) =>
  tab.page.locator("lustra-viewer").evaluate((element, [name, value]) => element.setAttribute(name, value), [name, value]);

/** The element's event with this number. @type {(tab: Tab, number: number) => Promise<any>} */
export const heard = async (tab, number) => (await tab.page.waitForFunction(`heard[${number}]`)).jsonValue();

/** @type {(tab: Tab) => Promise<string>} */
export const backendOf = (tab) =>
  tab.page.locator("lustra-viewer").evaluate((element) => /** @type {LustraViewer} */ (element).activeBackend);

/** A matte surface returns its colour times the radiance around it. @type {(tab: Tab, radiance: number) => Promise<void>} */
export function expectLit(tab, radiance) {
  const level = levelOf(radiance);
  return tab.expect(`the squares under ${radiance}`, [LEFT, [level, 0, 0]], [RIGHT, [0, 0, level]]);
}

/** @type {(tab: Tab, from: number[], to: number[]) => Promise<void>} */
export async function drag(tab, from, to) {
  const { mouse } = tab.page;
  await mouse.move(from[0], from[1]);
  await mouse.down();
  await mouse.move(to[0], to[1]);
  await mouse.up();
}

/** @type {(tab: Tab, files: Record<string, string | Buffer>) => Promise<void>} */
export async function drop(tab, files) {
  const entries = Object.entries(files).map(([name, contents]) => ({ name, bytes: [...Buffer.from(contents)] }));
  const dataTransfer = await tab.page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    entries.forEach(({ name, bytes }) => transfer.items.add(new File([new Uint8Array(bytes)], name)));
    return transfer;
  }, entries);
  await tab.page.dispatchEvent("lustra-viewer", "drop", { dataTransfer });
}

/** The point at a share of a widget's width. @type {(tab: Tab, role: "button" | "slider", name: string | RegExp, share?: number) => Promise<[number, number]>} */
export async function pointOn(tab, role, name, share = 0.5) {
  const widget = tab.page.getByRole(role, { name, exact: true }).first();
  await widget.waitFor();
  await tab.rest();
  const box = await widget.boundingBox();
  if (!box) throw new Error(`${name} has no place`);
  return [box.x + share * box.width, box.y + 0.5 * box.height];
}

/** @type {(tab: Tab, name: string | RegExp) => Promise<void>} */
export const press = async (tab, name) => tab.page.mouse.click(...(await pointOn(tab, "button", name)));

/** The command that draws the view. @param {Tab} tab */
export async function command(tab) {
  await tab.rest();
  await tab.page.keyboard.press("Control+c");
  await tab.rest();
  return tab.page.evaluate(() => navigator.clipboard.readText());
}
