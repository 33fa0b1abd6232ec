// Headless Chromium on SwiftShader, and a tab whose console must stay free of errors.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";

/** @import { Browser, CDPSession, Page } from "playwright-core" */
/** @typedef {{ backend: "webgl2" | "webgpu", address: string, site: string, lustra: string }} Place */

/** Milliseconds. Software drivers compile slowly. */
const PATIENCE = Number(process.env.LUSTRA_PATIENCE ?? 180_000);
const FLAGS = {
  // No WebGPU here, so that the viewer has to fall back.
  webgl2: "--use-angle=swiftshader --enable-unsafe-swiftshader",
  webgpu:
    "--use-angle=swiftshader --enable-unsafe-swiftshader --enable-unsafe-webgpu --enable-features=Vulkan " +
    "--use-vulkan=swiftshader --use-webgpu-adapter=swiftshader",
};
/** Browsers report a refused GPU command as a mere warning. These warnings are about something else. */
const HARMLESS = /GPU stall due to ReadPixels|No available adapters|Failed to create WebGPU Context Provider/;

/** @param {Place["backend"]} backend */
export function launch(backend) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not found; put it on PATH or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: `${FLAGS[backend]} --disable-gpu-watchdog --disable-quic`.split(" ") });
}

export class Tab {
  /** Messages that the test is about to cause. */
  expected = /$^/;

  /** @type {(browser: Browser, place: Place) => Promise<Tab>} */
  static async open(browser, place) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await browser.newPage({ viewport: { width: 660, height: 380 }, hasTouch: true, permissions });
    page.setDefaultTimeout(PATIENCE);
    const session = await page.context().newCDPSession(page);
    await session.send("Log.enable");
    return new Tab(page, session, place);
  }

  /** @param {Page} page @param {CDPSession} session @param {Place} place */
  constructor(page, session, place) {
    this.page = page;
    this.session = session;
    this.place = place;
    /** Rejects at the first error or warning of the page or its workers. @type {Promise<never>} */
    this.complaint = new Promise((_, reject) => {
      /** @type {(level: string, text: string) => void} */
      const hear = (level, text) => {
        const matters = ["error", "warning"].includes(level) && !HARMLESS.test(text) && !this.expected.test(text);
        if (matters) reject(new Error(`console ${level}: ${text}`));
      };
      page.on("console", (message) => hear(message.type(), message.text()));
      page.on("pageerror", (error) => hear("error", error.message));
      session.on("Log.entryAdded", ({ entry }) => hear(entry.level, entry.text));
    });
  }

  /** @param {string} path */
  async go(path) {
    await this.page.goto(this.place.address + path);
  }

  async screen() {
    return PNG.sync.read(await this.page.screenshot());
  }

  /**
   * Waits until each point has its colour, to within 2 steps of 255.
   * @param {string} what
   * @param {[number[], number[]][]} due
   */
  async expect(what, ...due) {
    for (const deadline = Date.now() + PATIENCE; ; await sleep(250)) {
      const { data, width } = await this.screen();
      const seen = due.map(([[x, y]]) => [...data.subarray(4 * (y * width + x)).subarray(0, 3)]);
      if (due.every(([, color], at) => color.every((value, part) => Math.abs(value - seen[at][part]) <= 2))) return;
      if (Date.now() > deadline) throw new Error(`never saw ${what}, but ${JSON.stringify(seen)}`);
    }
  }

  /** Waits until the viewer has taken all input, and has nothing left to draw. */
  async rest() {
    await sleep(400);
    await this.page.waitForSelector('lustra-viewer[aria-busy="false"]');
  }
}
