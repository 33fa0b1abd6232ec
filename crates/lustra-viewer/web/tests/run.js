// Runs the browser tests on WebGL2 and on WebGPU. `scripts/test-browser` makes the site that they need.
//   node run.js LUSTRA-SITE FOLDER [PART-OF-A-NAME]

import { spawn } from "node:child_process";
import { once } from "node:events";

import { launch, Tab } from "./browser.js";
import { faultTests } from "./faults.js";
import { writeFixtures } from "./fixtures.js";
import { libraryTests } from "./library.js";
import { hostTests, viewerTests } from "./viewer.js";

const [program, site, wanted = ""] = process.argv.slice(2);
writeFixtures(site);
const server = spawn(program, ["serve", site, "0"], { stdio: ["ignore", "pipe", "inherit"] });
const address = String(await once(server.stdout, "data")).trim();

let [passed, failed] = [0, 0];
try {
  for (const backend of /** @type {const} */ (["webgl2", "webgpu"])) {
    const browser = await launch(backend);
    for (const [title, test] of Object.entries({ ...libraryTests, ...viewerTests, ...(backend === "webgl2" && { ...hostTests, ...faultTests }) })) {
      const [name, start] = [`${backend}: ${title}`, Date.now()];
      if (!name.includes(wanted)) continue;
      const tab = await Tab.open(browser, { backend, address, site, lustra: program.replace(/-site$/, "") });
      try {
        await Promise.race([test(tab), tab.complaint]);
        passed += 1;
        console.log(`test ${name} ... ok (${Math.round((Date.now() - start) / 1000)} s)`);
      } catch (error) {
        failed += 1;
        const path = `${site}/failure-${failed}.png`;
        await tab.page.screenshot({ path, timeout: 20_000 }).catch(() => {});
        console.log(`test ${name} ... FAILED; the page is in ${path}\n`, error, await tab.page.evaluate("window.heard"));
      }
      await tab.page.context().close();
    }
    await browser.close();
  }
} finally {
  server.kill();
}
console.log(`browser: ${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
