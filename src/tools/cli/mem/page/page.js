// Draws the page from the snapshot in #data. Names come from the tracked process, so they are only ever set as text.
"use strict";

const snapshot = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

const unitOf = (count) => Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, Math.abs(count))) / 10));
const number = (count) => count.toLocaleString("en-US");

function bytes(count) {
  const unit = unitOf(count);
  return `${(count / 1024 ** unit).toFixed(unit === 0 ? 0 : 1)} ${UNITS[unit]}`;
}

function duration(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds < 120) return `${+seconds.toFixed(2)} s`;
  return seconds < 7200 ? `${+(seconds / 60).toFixed(1)} min` : `${+(seconds / 3600).toFixed(1)} h`;
}

const labelOf = (name, kind) => (kind === "module" ? name : `${name} (${kind})`);

function drawHeading() {
  document.title = `Memory of process ${snapshot.pid}`;
  element("title").textContent = `Process ${snapshot.pid}: ${snapshot.command.slice(0, 200)}`;
  const state = {
    running: "Running for",
    exited: "Exited after",
    killed: "Killed or crashed, last seen after",
    replaced: "Replaced by a program that is not tracked, last seen after",
  }[snapshot.state];
  const baseline = snapshot.baseline ? ` Changes are since the baseline “${snapshot.baseline.name}”.` : "";
  element("state").textContent = `${state} ${duration(snapshot.milliseconds)}, in ${snapshot.mode} mode.${baseline}`;
  d3.select("#notes").selectAll("p").data(snapshot.notes).join("p").text((note) => note);
}

function drawTimeline() {
  const series = [
    { key: "resident_bytes", title: "Resident", colour: "#5b6572" },
    { key: "live_bytes", title: "Live on the heap", colour: "#d9631e" },
    { key: "mapped_bytes", title: "Mapped by the program", colour: "#2a74c7" },
  ];
  const samples = snapshot.timeline;
  const [width, height, left, bottom] = [element("timeline").clientWidth, 220, 68, 24];
  // A vast reservation would flatten the other lines, so it may leave the picture.
  const used = d3.max(samples, (sample) => Math.max(sample.resident_bytes, sample.live_bytes, 1));
  const highest = Math.max(used, Math.min(4 * used, d3.max(samples, (sample) => sample.mapped_bytes)));
  const unit = unitOf(highest);
  const x = d3.scaleLinear([0, Math.max(1, samples.at(-1).milliseconds)], [left, width - 16]);
  const y = d3.scaleLinear([0, highest / 1024 ** unit], [height - bottom, 8]).nice(5);

  const svg = d3.select("#timeline").html("").append("svg").attr("width", width).attr("height", height);
  svg.append("g").attr("transform", `translate(0,${height - bottom})`)
    .call(d3.axisBottom(x).ticks(width / 140).tickFormat(duration));
  svg.append("g").attr("transform", `translate(${left},0)`)
    .call(d3.axisLeft(y).ticks(5).tickFormat((value) => `${value} ${UNITS[unit]}`));
  const line = (key) => d3.line((sample) => x(sample.milliseconds), (sample) => y(sample[key] / 1024 ** unit))
    .curve(d3.curveStepAfter)(samples);
  svg.selectAll(".series").data(series).join("path").attr("class", "series")
    .attr("d", ({ key }) => line(key)).attr("stroke", ({ colour }) => colour).attr("stroke-width", 2).attr("fill", "none");
  if (snapshot.baseline) {
    const at = x(snapshot.baseline.milliseconds);
    svg.append("path").attr("d", `M${at},8V${height - bottom}`).attr("stroke", "#5b6572").attr("stroke-dasharray", "4 3");
    svg.append("text").attr("x", at + 4).attr("y", 18).attr("fill", "#5b6572").text("baseline");
  }

  const showSample = (sample) => d3.select("#legend").selectAll("span").data(series).join("span")
    .style("border-color", ({ colour }) => colour).text(({ key, title }) => `${title}: ${bytes(sample[key])}`);
  const sampleAt = (time) => samples.findLast((sample) => sample.milliseconds <= time) ?? samples[0];
  svg.on("pointermove", (event) => showSample(sampleAt(x.invert(d3.pointer(event)[0]))));
  svg.on("pointerleave", () => showSample(samples.at(-1)));
  showSample(samples.at(-1));
}

// A column is [title, key, format], and the last row is a total.
function drawTable(id, rows, columns) {
  const cell = (row, [, key, format]) => {
    const change = row.change?.[key] ? ` (${row.change[key] > 0 ? "+" : ""}${format(row.change[key])})` : "";
    return row[key] === null ? "" : format(row[key]) + change;
  };
  const table = d3.select(`#${id}`).append("table");
  table.append("tr").selectAll("th").data(["", ...columns.map(([title]) => title)]).join("th").text((title) => title);
  for (const row of rows) {
    const cells = [row.title, ...columns.map((column) => cell(row, column))];
    table.append("tr").selectAll("td").data(cells).join("td").text((text) => text);
  }
}

function drawTables() {
  if (snapshot.parts) {
    const parts = Object.values(snapshot.parts).filter((part) => part.reserved_bytes > 0);
    const sum = (figures) => Object.fromEntries(
      ["resident_bytes", "reserved_bytes"].map((key) => [key, d3.sum(figures, (figure) => figure?.[key])]));
    const total = { title: "Total", ...sum(parts), change: sum(parts.map((part) => part.change)) };
    drawTable("parts", [...parts, total], [["Resident", "resident_bytes", bytes], ["Reserved", "reserved_bytes", bytes]]);
  } else {
    element("parts").remove();
  }
  const categories = snapshot.categories.map((category) => ({ ...category, title: labelOf(category.name, category.kind) }));
  const hasPools = categories.some((category) => category.kind === "pool");
  drawTable("categories", [...categories, { ...snapshot.total, title: hasPools ? "Total, without pools" : "Total" }], [
    ["Live", "live_bytes", bytes], ["Blocks", "live_count", number], ["Peak", "peak_bytes", bytes],
    ["Mapped", "mapped_bytes", bytes]]);
}

// A pool's blocks lie inside other memory, so they have a measure of their own.
function availableMeasures() {
  const held = (usage) => usage.live_bytes + (usage.mapped_resident_bytes ?? usage.mapped_bytes);
  const measures = [
    { title: "growth since the baseline", format: bytes, of: (site) => (site.change ? held(site.change) : 0) },
    { title: "memory held: heap and mappings", format: bytes, of: held },
    { title: "live on the heap", format: bytes, of: (site) => site.live_bytes },
    { title: "at the heap's peak", format: bytes, of: (site) => site.peak_bytes },
    { title: "bytes allocated in total", format: bytes, of: (site) => site.total_bytes },
    { title: "allocations", format: number, of: (site) => site.total_count },
    { title: "short-lived allocations", format: number, of: (site) => site.short_lived_count },
    { title: "reserved by mappings", format: bytes, of: (site) => site.mapped_bytes },
    { title: "live in pools", format: bytes, of: (site) => site.live_bytes, pools: true },
  ];
  for (const measure of measures) {
    measure.sites = snapshot.sites.filter((site) => (site.kind === "pool") === !!measure.pools && measure.of(site) > 0);
  }
  return measures.filter((measure) => measure.sites.length > 0);
}

// The calls of one function from one caller merge, whatever their lines.
function callTree(measure, inverted) {
  const makeNode = (name, line) => ({ name, line, value: 0, children: [], byName: new Map() });
  const root = makeNode("all");
  for (const site of measure.sites) {
    const lines = site.stack.map((index) => snapshot.lines[index]);
    if (!inverted) lines.reverse();
    if (site.kind !== "module" || lines.length === 0) lines.unshift({ name: labelOf(site.category, site.kind) });
    let node = root;
    node.value += measure.of(site);
    for (const line of lines) {
      if (!node.byName.has(line.name)) {
        node.children.push(makeNode(line.name, line));
        node.byName.set(line.name, node.children.at(-1));
      }
      node = node.byName.get(line.name);
      node.value += measure.of(site);
    }
  }
  return root;
}

function colourOf(node) {
  if (node.highlight) return "#e6a0f0";
  const module = node.data.line?.module;
  if (module === undefined) return "#c9ced6";
  const hash = (text) => [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
  return d3.hsl((hash(module) * 47) % 240, 0.7, (node.data.line.inlined ? 0.82 : 0.68) + (hash(node.data.name) % 7) / 100);
}

const measures = availableMeasures();
let chart = null;

function search() {
  element("found").textContent = "";
  const term = element("search").value.toLowerCase();
  if (term) chart?.search(term);
  else chart?.clear();
}

function drawFlameGraph() {
  const measure = measures[element("measure").selectedIndex];
  element("flame").textContent = measure ? "" : "Nothing has been allocated.";
  if (!measure) return;
  const root = callTree(measure, element("inverted").checked);
  const share = (value) => `${measure.format(value)} (${((100 * value) / root.value).toFixed(1)}%)`;
  const describe = ({ data: { name, value, line } }) =>
    `${share(value)} ${line?.function || name}${line?.file ? `, ${line.file}` : ""}${line?.inlined ? ", inlined" : ""}`;
  const hint = `${measure.format(root.value)} in all. Click a frame to zoom in. Each module has a colour, and inlined frames are paler.`;
  chart = flamegraph.default().width(element("flame").clientWidth).cellHeight(20).inverted(true).minFrameSize(1)
    .transitionDuration(0).resetHeightOnZoom(true).sort((a, b) => b.data.value - a.data.value)
    .setColorMapper(colourOf).setLabelHandler(describe)
    .setDetailsHandler((text) => { element("frame").textContent = text ?? hint; })
    .setSearchMatch((node, term) => node.data.name.toLowerCase().includes(term))
    .setSearchHandler((_nodes, sum) => { element("found").textContent = `Found: ${share(sum)}`; });
  d3.select("#flame").datum(root).call(chart);
  element("frame").textContent = hint;
  search();
}

d3.select("#measure").selectAll("option").data(measures).join("option").text((measure) => measure.title);
element("measure").onchange = element("inverted").onchange = drawFlameGraph;
element("search").oninput = search;
element("reset").onclick = () => chart?.resetZoom();
window.onresize = () => {
  drawTimeline();
  drawFlameGraph();
};
drawHeading();
drawTables();
window.onresize();
