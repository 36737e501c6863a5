// @ts-check
"use strict";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * Lays out sizes, largest first, as rows of near-square tiles (Bruls, Huizing and van Wijk).
 * @param {number[]} sizes
 * @param {Box} box
 * @returns {Box[]}
 */
function squarify(sizes, box) {
  /** @type {Box[]} */
  const tiles = [];
  let { x, y, width, height } = box;
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  while (tiles.length < sizes.length) {
    const first = tiles.length, side = Math.min(width, height);
    let end = first, area = 0, worst = Infinity;
    for (; end < sizes.length; end++) {
      const square = ((area + sizes[end] * scale) / side) ** 2;
      const ratio = Math.max((sizes[first] * scale) / square, square / (sizes[end] * scale));
      if (ratio > worst) break;
      [worst, area] = [ratio, area + sizes[end] * scale];
    }
    const depth = area / side, isColumn = width >= height;
    let along = 0;
    for (const size of sizes.slice(first, end)) {
      const length = (size * scale) / depth;
      tiles.push(isColumn ? { x, y: y + along, width: depth, height: length } : { x: x + along, y, width: length, height: depth });
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return tiles;
}

/**
 * Draws assets in a tile for each folder, and gives each one's place.
 * @param {HTMLCanvasElement} canvas
 * @param {Asset[]} assets
 * @param {(asset: Asset) => string} colorOf
 * @returns {[Asset, Box][]}
 */
function drawTreemap(canvas, assets, colorOf) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  /** @type {(text: string, box: Box, line: number, color: string) => void} */
  const label = (text, box, line, color) => {
    if (box.width < 44 || box.height < 20 + 15 * line) return;
    const fits = Math.floor((text.length * (box.width - 12)) / pen.measureText(text).width);
    pen.fillStyle = color;
    pen.fillText(fits >= text.length ? text : text.slice(0, fits - 1) + "…", box.x + 5, box.y + 14 + 15 * line);
  };

  const largestFirst = [...assets].sort((a, b) => b.gpu_bytes - a.gpu_bytes);
  const folders = [...Map.groupBy(largestFirst, (asset) => asset.path.slice(0, asset.path.indexOf("/") + 1))];
  folders.sort((a, b) => gpuBytes(b[1]) - gpuBytes(a[1]));
  const boxes = squarify(folders.map((folder) => gpuBytes(folder[1])), { x: 0, y: 0, width, height });
  return folders.flatMap(([folder, members], index) => {
    const box = boxes[index], gap = folders.length > 1 ? Math.min(4, box.width / 4, box.height / 4) : 0;
    const title = folder && box.height > 60 && box.width > 60 ? 20 : 0;
    if (title) label(`${folder}  ${bytes(gpuBytes(members))}`, box, 0, getComputedStyle(canvas).color);
    const inner = { x: box.x, y: box.y + title, width: box.width - gap, height: box.height - title - gap };
    return squarify(members.map((asset) => asset.gpu_bytes), inner).map((tile, member) => {
      const asset = members[member], seam = Math.min(1, tile.width / 6, tile.height / 6);
      pen.fillStyle = colorOf(asset);
      pen.fillRect(tile.x, tile.y, tile.width - seam, tile.height - seam);
      label(asset.path.slice(asset.path.lastIndexOf("/") + 1), tile, 0, "#fff");
      label(bytes(asset.gpu_bytes), tile, 1, "#fffc");
      return /** @type {[Asset, Box]} */ ([asset, tile]);
    });
  });
}
