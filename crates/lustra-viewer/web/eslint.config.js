import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["site/*.js"], languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
  // Tests hold functions that run in the page.
  { files: ["tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
