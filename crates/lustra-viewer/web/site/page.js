// The viewer as a whole page. Each query parameter sets the attribute of its name, and `model` sets `src`.

import { LustraViewer } from "./lustra-viewer.js";

const viewer = new LustraViewer();
viewer.setAttribute("controls", "");
viewer.setAttribute("sample", "showcase/showcase.obj");
for (const [parameter, value] of new URLSearchParams(location.search)) {
  const name = parameter === "model" ? "src" : parameter;
  if (LustraViewer.observedAttributes.includes(name)) viewer.setAttribute(name, value);
}
viewer.addEventListener("load", (event) => {
  document.title = `${/** @type {CustomEvent} */ (event).detail.name} - Lustra`;
});
document.body.append(viewer);
viewer.focus();
