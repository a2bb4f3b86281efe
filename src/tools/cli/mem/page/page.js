// Draws the heading and the tables from the snapshot in #data, and holds what timeline.js and flame.js share. Names come
// from the tracked process, so all three only ever set them as text.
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

const signed = (format, count) => (count > 0 ? "+" : "") + format(count);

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

// A column is [title, key, format], and the last row is a total.
function drawTable(id, rows, columns) {
  const table = d3.select(`#${id}`).append("table");
  table.append("tr").selectAll("th").data(["", ...columns.map(([title]) => title)]).join("th").text((title) => title);
  for (const row of rows) {
    const cells = table.append("tr");
    cells.append("td").text(row.title);
    for (const [, key, format] of columns) {
      const cell = cells.append("td").text(format(row[key]));
      if (row.change?.[key]) cell.append("small").text(` ${signed(format, row.change[key])}`);
    }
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

drawHeading();
drawTables();
