// The files that the tests open.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";

/** Two squares side by side, which face +Z. */
export const PAIR = `mtllib pair.mtl\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv -2 1 0\nv 2 -1 0\nv 2 1 0\nvt 0 0
usemtl left\nf 1/1 2/1 3/1 4/1\nusemtl right\nf 2 5 6 3\n`;
export const LIBRARY = "newmtl left\nPr 1\nKs 0 0 0\nmap_Kd maps/red one.png\nnewmtl right\nKd 0 0 1\nKs 0 0 0\nPr 1\n";
export const [RED, GREEN, BLUE, WHITE, BLACK, SLATE] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0], [58, 61, 68]];
/** Points on the two squares, in a picture 330 wide. */
export const [LEFT, RIGHT] = [[90, 207], [240, 207]];

/** The same squares, with the left one's colour in a texture that a second layer names. */
const square = (/** @type {number} */ x) => `point3f[] points = [(${x}, -1, 0), (${x + 2}, -1, 0), (${x + 2}, 1, 0), (${x}, 1, 0)]
int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 2, 3]\nuniform token subdivisionScheme = "none"
texCoord2f[] primvars:st = [(0, 0)]`;
const STAGE = `#usda 1.0\n(subLayers = [@looks.usda@])\ndef Mesh "Left" {\n${square(-2)}\nrel material:binding = </M>\n}
def Mesh "Right" {\n${square(0)}\ncolor3f[] primvars:displayColor = [(0, 1, 0)]\n}`;
const LOOKS = `#usda 1.0\ndef Material "M" {\ntoken outputs:surface.connect = </M/S.outputs:surface>
def Shader "S" {\nuniform token info:id = "UsdPreviewSurface"\ncolor3f inputs:diffuseColor.connect = </M/T.outputs:rgb>\n}
def Shader "T" {\nuniform token info:id = "UsdUVTexture"\nasset inputs:file = @maps/red one.png@\n}\n}`;

/** A closed room whose walls give off 0.2 and return half, so that all the light in it comes to 0.4. MTL has those in sRGB. */
const ROOM = `mtllib room.mtl\nusemtl wall\ns off\n${[0, 1, 2, 3, 4, 5, 6, 7].map((at) => `v ${[1, 2, 4].map((bit) => (at & bit ? 1 : -1)).join(" ")}`).join("\n")}
f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n`;

/** One rectangle where `PAIR` is, red or, in its variant, green. */
const SEAT = JSON.stringify({
  asset: { version: "2.0" },
  extensions: { KHR_materials_variants: { variants: [{ name: "Moss" }] } },
  buffers: [{ uri: "seat.bin", byteLength: 48 }],
  bufferViews: [{ buffer: 0, byteLength: 48 }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 4, type: "VEC3" }],
  materials: [[1, 0, 0, 1], [0, 1, 0, 1]].map((baseColorFactor, at) => ({ name: ["椅子", "moss"][at], pbrMetallicRoughness: { baseColorFactor } })),
  meshes: [{
    primitives: [{ attributes: { POSITION: 0 }, mode: 6, material: 0, extensions: { KHR_materials_variants: { mappings: [{ material: 1, variants: [0] }] } } }],
  }],
  nodes: [{ mesh: 0 }],
});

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
    "bare.html": EMBEDDING.replace(/src="pair[^>]*/, 'style="width: 24px; height: 24px"'),
    "half.hdr": half,
    "cut.hdr": half.subarray(0, 50),
    "room.obj": ROOM,
    "room.mtl": "newmtl wall\nKd 0.7354 0.7354 0.7354\nKs 0 0 0\nPr 1\nKe 0.4845 0.4845 0.4845\n",
    "room.toml": 'environment = "none"\ntone_map = "none"\n[camera]\neye = [0, 0, 0.5]\ntarget = [0, 0, -1]\n',
    "seat.gltf": SEAT,
    "seat.bin": Buffer.from(new Float32Array([-2, -1, 0, 2, -1, 0, 2, 1, 0, -2, 1, 0]).buffer),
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
