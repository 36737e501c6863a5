// @ts-check
// Names reach the page only as text nodes, never as markup.

/**
 * @typedef {{size: number[], source_size: number[], levels: number, psnr: number | null}} TextureFacts
 * @typedef {{vertices: number, triangles: number, parts: number, position_error: number}} MeshFacts
 * @typedef {{path: string, kind: string, format: string, gpu_bytes: number, file_bytes: number,
 *   cook_ms: number, texture?: TextureFacts, mesh?: MeshFacts}} Asset
 * @typedef {{path: string, message: string, saves_bytes: number}} Advice
 * @typedef {{name: string, budget: number | null, gpu_bytes: number, file_bytes: number, assets: Asset[],
 *   advice: Advice[]}} Platform
 * @typedef {{platform: string, path: string, change: string, gpu_bytes: number, file_bytes: number}} Change
 * @typedef {{path: string, images: string[]}} CloseUp
 */
/**
 * A column's title, the value that it sorts by, and for numbers how to show a row.
 * @template Row
 * @typedef {[string, (row: Row) => string | number, ((row: Row) => string)?]} Column
 */

const ROWS_AT_ONCE = 100;
const COLORS = ["#c8502e", "#33779e", "#4b8a55", "#8762a8", "#ab7a1e", "#2b8a86", "#b04f7c", "#6b7280"];

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @type {{report: {platforms: Platform[], changes?: Change[]}, closeUps: CloseUp[][]}} */
const { report, closeUps } = JSON.parse(find("#data").textContent ?? "");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {number} count @returns {string} */
function bytes(count) {
  const unit = Math.min(3, Math.floor(Math.log2(Math.abs(count) || 1) / 10));
  return `${(count / 1024 ** unit).toFixed(unit ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

/** @param {Asset[]} assets @returns {number} */
function gpuBytes(assets) {
  return assets.reduce((sum, asset) => sum + asset.gpu_bytes, 0);
}

const growth = (/** @type {number} */ count) => (count > 0 ? "+" : "") + bytes(count);
const duration = (/** @type {number} */ ms) => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(1)} s`);
const counted = (/** @type {number} */ count) => count.toLocaleString("en");
const quality = (/** @type {TextureFacts} */ { psnr }) => (psnr === null ? "exact" : `${psnr.toFixed(1)} dB`);

/**
 * Fills a section with a table that sorts by any column and grows on request.
 * @template Row
 * @param {string} section
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{by: number, descending?: boolean, shown?: number}} view
 */
function showTable(section, rows, columns, { by, descending = true, shown = ROWS_AT_ONCE }) {
  const value = columns[by][1];
  const sorted = rows.toSorted((a, b) => (Number(value(a) > value(b)) - Number(value(a) < value(b))) * (descending ? -1 : 1));
  const heads = columns.map(([title, , show], index) => {
    const onclick = () => showTable(section, rows, columns, { by: index, descending: index === by ? !descending : !!show, shown });
    const ariaSort = index === by ? (descending ? "descending" : "ascending") : null;
    return make("th", { className: show ? "number" : "", ariaSort }, make("button", { onclick }, title));
  });
  const line = (/** @type {Row} */ row) =>
    make("tr", {}, ...columns.map(([, value, show]) => make("td", { className: show ? "number" : "" }, String((show ?? value)(row)))));
  const onclick = () => showTable(section, rows, columns, { by, descending, shown: shown * 4 });
  const more = make("button", { onclick, hidden: rows.length <= shown }, `Show more of ${counted(rows.length)}`);
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...sorted.slice(0, shown).map(line)));
  find(`${section} > div`).replaceChildren(table, more);
}

/** @param {Platform} platform */
function showTotals({ assets, advice, budget, gpu_bytes, file_bytes }) {
  /** @type {(title: string, figure: string, ...detail: (Node | string)[]) => HTMLElement} */
  const card = (title, figure, ...detail) => make("div", {}, title, make("b", {}, figure), ...detail);
  const kinds = [...Map.groupBy(assets, (asset) => asset.kind)].map(([kind, members]) => `${kind} ${counted(members.length)}`);
  const ofBudget = budget ? [`${((100 * gpu_bytes) / budget).toFixed(0)}% of ${bytes(budget)}`, make("progress", { max: budget, value: gpu_bytes })] : ["no budget"];
  find("#totals").replaceChildren(
    card("GPU memory", bytes(gpu_bytes), ...ofBudget),
    card("Files", bytes(file_bytes), kinds.join(", ")),
    card("Cooking time", duration(assets.reduce((sum, asset) => sum + asset.cook_ms, 0)), "summed over jobs"),
    card("Advice", counted(advice.length), `could free ${bytes(advice.reduce((sum, it) => sum + it.saves_bytes, 0))}`),
  );
}

/** @param {Asset[]} assets @param {(asset: Asset) => void} pick */
function showMemory(assets, pick) {
  find("#memory").hidden = assets.length === 0;
  const formats = [...Map.groupBy(assets, (asset) => asset.format)].sort((a, b) => gpuBytes(b[1]) - gpuBytes(a[1]));
  const colors = new Map(formats.map(([format], index) => [format, COLORS[Math.min(index, COLORS.length - 1)]]));
  find("#legend").replaceChildren(...formats.map(([format, members]) => {
    const swatch = make("i", {});
    swatch.style.background = colors.get(format) ?? "";
    return make("span", {}, swatch, `${format} ${bytes(gpuBytes(members))}`);
  }));

  const canvas = /** @type {HTMLCanvasElement} */ (find("#memory canvas")), tip = find("#tip");
  const draw = () => drawTreemap(canvas, assets, (asset) => colors.get(asset.format) ?? "");
  let tiles = draw();
  onresize = () => (tiles = draw());
  const under = (/** @type {MouseEvent} */ { offsetX: x, offsetY: y }) =>
    tiles.find(([, box]) => x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height)?.[0];
  canvas.onmousemove = (event) => {
    const asset = under(event);
    tip.hidden = !asset;
    if (!asset) return;
    tip.textContent = `${asset.path}\n${bytes(asset.gpu_bytes)}, ${asset.format} ${asset.texture?.size.join("×") ?? ""}`;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  };
  canvas.onmouseleave = () => (tip.hidden = true);
  canvas.onclick = (event) => [under(event)].forEach((asset) => asset && pick(asset));
}

/** @param {HTMLCanvasElement} canvas @param {HTMLImageElement[]} images */
async function drawErrorMap(canvas, images) {
  await Promise.all(images.map((image) => image.decode()));
  [canvas.width, canvas.height] = [images[0].naturalWidth, images[0].naturalHeight];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  const [source, cooked] = images.map((image) => {
    pen.reset();
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, canvas.width, canvas.height);
  });
  const [a, b] = [source.data, cooked.data];
  for (let at = 0; at < a.length; at += 4) {
    const gaps = [0, 1, 2].map((channel) => (a[at + channel] * a[at + 3] - b[at + channel] * b[at + 3]) / 255);
    const heat = 14 * Math.hypot(...gaps, a[at + 3] - b[at + 3]);
    a.set([heat, heat - 255, heat - 510, 255], at);
  }
  pen.putImageData(source, 0, 0);
}

/** @param {CloseUp} closeUp @param {Asset[]} assets @returns {HTMLElement} */
function closeUpFigure({ path, images }, assets) {
  const [source, cooked] = images.map((png, side) => make("img", { src: `data:image/png;base64,${png}`, alt: side ? "Cooked" : "Source" }));
  const slider = make("input", { type: "range", ariaLabel: "Wipe" }), map = make("canvas", { ariaLabel: "Error map" });
  const wipe = make("div", { className: "wipe" }, source, cooked, slider);
  slider.oninput = () => wipe.style.setProperty("--at", `${slider.value}%`);
  drawErrorMap(map, [source, cooked]);
  const { format, texture } = /** @type {Required<Asset>} */ (assets.find((asset) => asset.path === path));
  const sizes = [...new Set([texture.size, texture.source_size].map((size) => size.join("×")))].join(" from ");
  return make("figure", {}, wipe, map, make("figcaption", {}, make("b", {}, path), `${quality(texture)} · ${format} · ${sizes}`));
}

/** @param {number} index */
function showPlatform(index) {
  const platform = report.platforms[index], { assets, advice } = platform;
  find("#platforms").replaceChildren(...report.platforms.map(({ name }, other) =>
    make("button", { ariaPressed: String(other === index), onclick: () => showPlatform(other) }, name)));
  showTotals(platform);

  /** @type {Column<{path: string}>} */
  const path = ["Asset", (row) => row.path];
  /** @type {Column<Asset>} */
  const gpu = ["GPU memory", (it) => it.gpu_bytes, (it) => bytes(it.gpu_bytes)];
  const filter = /** @type {HTMLInputElement} */ (find("#assets input"));
  const matches = (/** @type {Asset} */ it) => `${it.path} ${it.kind} ${it.format}`.toLowerCase().includes(filter.value.toLowerCase());
  const showAssets = () => showTable("#assets", assets.filter(matches), [
    path,
    ["Kind", (it) => it.kind],
    ["Format", (it) => it.format],
    ["Size", ({ texture }) => (texture ? texture.size[0] * texture.size[1] : 0), (it) => it.texture?.size.join("×") ?? ""],
    gpu,
    ["File", (it) => it.file_bytes, (it) => bytes(it.file_bytes)],
    ["Quality", (it) => it.texture?.psnr ?? Infinity, (it) => (it.texture ? quality(it.texture) : "")],
    ["Cooking time", (it) => it.cook_ms, (it) => (it.cook_ms ? duration(it.cook_ms) : "")],
  ], { by: 4 });
  filter.oninput = showAssets;
  showAssets();
  showMemory(assets.filter((asset) => asset.gpu_bytes > 0), (asset) => {
    filter.value = asset.path;
    showAssets();
    find("#assets").scrollIntoView({ behavior: "smooth" });
  });

  const changes = report.changes?.filter((change) => change.platform === platform.name) ?? [];
  const meshes = /** @type {Required<Asset>[]} */ (assets.filter((asset) => asset.mesh));
  for (const [section, rows] of Object.entries({ changes, meshes, advice, worst: closeUps[index] })) {
    find(`#${section}`).hidden = rows.length === 0;
  }
  find("#worst > div").replaceChildren(...closeUps[index].map((closeUp) => closeUpFigure(closeUp, assets)));
  showTable("#changes", changes, [
    path,
    ["Change", (it) => it.change],
    ["GPU memory", (it) => it.gpu_bytes, (it) => growth(it.gpu_bytes)],
    ["File", (it) => it.file_bytes, (it) => growth(it.file_bytes)],
  ], { by: 2, shown: 20 });
  showTable("#advice", advice, [
    path,
    ["What to do", (it) => it.message],
    ["Frees", (it) => it.saves_bytes, (it) => (it.saves_bytes ? bytes(it.saves_bytes) : "")],
  ], { by: 2, shown: 10 });
  showTable("#meshes", meshes, [
    path,
    ["Triangles", (it) => it.mesh.triangles, (it) => counted(it.mesh.triangles)],
    ["Vertices", (it) => it.mesh.vertices, (it) => counted(it.mesh.vertices)],
    ["Draws", (it) => it.mesh.parts, (it) => counted(it.mesh.parts)],
    ["Position error", (it) => it.mesh.position_error, (it) => it.mesh.position_error.toExponential(1)],
    gpu,
  ], { by: 1, shown: 10 });
}

showPlatform(0);
