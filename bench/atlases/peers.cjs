// Runs the JavaScript peer for bench-atlases: `node peers.cjs FOLDER ROTATE` prints a line for each of its
// packers, with the page's width and height, the PNG's size and the seconds for one run and for the search.

const fs = require("fs");
const path = require("path");
const { packAsync } = require("free-tex-packer-core");

const [folder, rotate] = process.argv.slice(2);
const images = fs
  .readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith(".png"))
  .sort()
  .map((name) => ({ path: name, contents: fs.readFileSync(path.join(folder, name)) }));

// One page, or nothing if the sprites need more.
async function pack(packer, width, height) {
  const started = performance.now();
  const files = await packAsync(images, { packer, width, height, padding: 1, allowRotation: rotate === "true" });
  const seconds = (performance.now() - started) / 1000;
  const pages = files.filter((file) => file.name.endsWith(".png")).map((file) => file.buffer);
  if (pages.length > 1) return undefined;
  return { size: [pages[0].readUInt32BE(16), pages[0].readUInt32BE(20)], bytes: pages[0].length, seconds };
}

const area = ({ size }) => size[0] * size[1];

async function main() {
  // MaxRectsPacker is the maxrects-packer package; MaxRectsBin is the default.
  for (const packer of ["MaxRectsPacker", "MaxRectsBin"]) {
    const started = performance.now();
    let best = await pack(packer, 4096, 4096);
    let [low, high] = [Math.floor(Math.sqrt(area(best)) * 0.6), Math.max(...best.size)];
    while (high - low > 8) {
      const side = (low + high) >> 1;
      const page = await pack(packer, side, side).catch(() => undefined);
      if (page) high = side;
      else low = side;
      if (page && area(page) <= area(best)) best = page;
    }
    const search = (performance.now() - started) / 1000;
    console.log([`free-tex-packer, ${packer}`, ...best.size, best.bytes, best.seconds, search].join("\t"));
  }
}

main();
