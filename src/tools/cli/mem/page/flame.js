// Draws the flame graph. Frames are placed in percent, so a change of the window's width needs no new drawing.
/* global bytes, element, labelOf, number, signed, snapshot */
"use strict";

{
  const ROW_HEIGHT = 20;
  const NARROWEST_SHARE = 0.001;
  const HINT = "Click a frame to zoom in, or use the arrow keys, Enter and Escape. Inlined frames are fainter.";

  // A pool's blocks lie inside other memory, so they have a measure of their own.
  const measures = [
    { title: "change since the baseline", format: bytes, of: (site) => site.change?.held_bytes, isChange: true },
    { title: "memory held: heap and mappings", format: bytes, of: (site) => site.held_bytes },
    { title: "live on the heap", format: bytes, of: (site) => site.live_bytes },
    { title: "at the heap's peak", format: bytes, of: (site) => site.peak_bytes },
    { title: "bytes allocated in total", format: bytes, of: (site) => site.total_bytes },
    { title: "allocations", format: number, of: (site) => site.total_count },
    { title: "short-lived allocations", format: number, of: (site) => site.short_lived_count },
    { title: "reserved by mappings", format: bytes, of: (site) => site.mapped_bytes },
    { title: "live in pools", format: bytes, of: (site) => site.live_bytes, pools: true },
  ].map((measure) => {
    const counts = (site) => (measure.isChange ? measure.of(site) : measure.of(site) > 0);
    return { ...measure, sites: snapshot.sites.filter((site) => (site.kind === "pool") === !!measure.pools && counts(site)) };
  }).filter((measure) => (measure.isChange ? snapshot.baseline : measure.sites.length > 0));

  const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
  const placeOf = (line) => (line.line ? `${line.file}:${line.line}` : line.module);

  // What grew and what shrank are added up apart, so that neither hides the other.
  class Amount {
    grown = 0;
    shrunk = 0;

    add(count) {
      this[count > 0 ? "grown" : "shrunk"] += count;
      return this;
    }

    get width() {
      return this.grown - this.shrunk;
    }
  }

  class Frame {
    amount = new Amount();
    byPlace = new Map();
    children = new Map();
    sites = []; // whose stacks end here

    // `line` is one of the snapshot's lines. The root, a category and a side of the change have only a name.
    constructor(parent, line) {
      Object.assign(this, { parent, line, depth: parent ? parent.depth + 1 : 0 });
    }

    child(key, line) {
      return this.children.get(key) ?? this.children.set(key, new Frame(this, line)).get(key);
    }

    count(line, count) {
      this.amount.add(count);
      if (line.module === undefined) return;
      this.byPlace.set(placeOf(line), (this.byPlace.get(placeOf(line)) ?? new Amount()).add(count));
    }

    allSites(found = []) {
      for (const site of this.sites) found.push(site);
      for (const child of this.children.values()) child.allSites(found);
      return found;
    }
  }

  let measure, root, zoomed;
  let boxes = []; // what is on the screen: { frame, left, width }, each row from left to right

  // Outermost first, or else innermost first, behind the names that group them.
  const linesOf = (site) => {
    const lines = site.stack.map((index) => snapshot.lines[index]);
    if (!element("inverted").checked) lines.reverse();
    if (site.kind !== "module" || lines.length === 0) lines.unshift({ name: labelOf(site.category, site.kind) });
    return lines;
  };

  // A name alone is not enough: overloads, instances of a template and static functions of two files may share one.
  const keyOf = (line) =>
    JSON.stringify([line.function || line.name, line.module, line.file, element("by-line").checked && line.line]);

  const buildTree = () => {
    const keys = new Map();
    root = new Frame(null, { name: "all" });
    for (const site of measure.sites) {
      const count = measure.of(site);
      const side = measure.isChange ? [{ name: count > 0 ? "grew" : "shrank" }] : [];
      let frame = root;
      root.count(root.line, count);
      for (const line of [...side, ...linesOf(site)]) {
        if (!keys.has(line)) keys.set(line, keyOf(line));
        frame = frame.child(keys.get(line), line);
        frame.count(line, count);
      }
      frame.sites.push(site);
    }
  };

  const figure = ({ grown, shrunk }) => {
    if (!measure.isChange) return `${measure.format(grown)} (${((100 * grown) / root.amount.grown).toFixed(1)}%)`;
    const net = signed(measure.format, grown + shrunk);
    return grown && shrunk ? `${net} net (${signed(measure.format, grown)} and ${measure.format(shrunk)})` : net;
  };

  const placesOf = (frame) => d3.sort(frame.byPlace, ([, amount]) => -amount.width);

  const describe = (frame) => {
    const { line, amount } = frame;
    const places = placesOf(frame).map(([place, share], _, all) => (all.length > 1 ? `${place}: ${figure(share)}` : place));
    return [`${figure(amount)} ${line.function || line.name}${line.inlined ? " (inlined)" : ""}`, ...places].join("\n");
  };

  // "main.c:12", or "main.c:12, 40" for a function that gets here from several lines.
  const briefPlace = (frame) => placesOf(frame).filter(([place]) => place !== frame.line.module)
    .map(([place], index) => (index === 0 ? baseName(place) : place.slice(place.lastIndexOf(":") + 1))).join(", ");

  const hueOf = ({ amount, line }) => {
    if (measure.isChange) return amount.grown ? 15 : 210;
    return ([...(line.module ?? "")].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0) * 47) % 240;
  };

  const search = () => {
    const term = element("search").value.trim().toLowerCase();
    const holdsTerm = (...texts) => texts.some((text) => text?.toLowerCase().includes(term));
    d3.selectAll("#flame div").classed("found", ({ frame: { depth, line, byPlace } }) =>
      term !== "" && depth > (measure.isChange ? 1 : 0) && holdsTerm(line.name, line.function, ...byPlace.keys()));
    element("found").textContent = "";
    if (term === "" || boxes.length === 0) return;

    const matching = new Set(snapshot.lines.filter((line) => holdsTerm(line.name, line.function, placeOf(line))));
    const matches = (line) => (line.module === undefined ? holdsTerm(line.name) : matching.has(line));
    const foundUnder = (frame) => figure(frame.allSites().filter((site) => linesOf(site).some(matches))
      .reduce((amount, site) => amount.add(measure.of(site)), new Amount()));
    const inZoom = zoomed === root ? "" : `, and within the zoomed frame ${foundUnder(zoomed)}`;
    element("found").textContent = `Found: ${foundUnder(root)}${inZoom}`;
  };

  const layOut = () => {
    boxes = [];
    const place = (frame, left) => {
      const width = frame.amount.width / zoomed.amount.width;
      if (width < NARROWEST_SHARE) return width;
      boxes.push({ frame, left, width });
      for (const child of d3.sort(frame.children.values(), (each) => -each.amount.width)) left += place(child, left);
      return width;
    };
    for (let frame = zoomed.parent; frame; frame = frame.parent) boxes.unshift({ frame, left: 0, width: 1 });
    if (zoomed.amount.width > 0) place(zoomed, 0);
  };

  const show = (frame) => {
    element("frame").textContent = frame ? describe(frame) : boxes.length > 0 ? HINT : "";
  };

  // Only one frame is a stop for the Tab key.
  const choose = (frame) =>
    d3.selectAll("#flame div").attr("tabindex", (box) => (box.frame === frame ? 0 : -1)).filter("[tabindex='0']").node();

  const zoom = (frame) => {
    zoomed = frame;
    layOut();
    const divs = d3.select("#flame").html("").style("height", `${ROW_HEIGHT * (d3.max(boxes, (box) => box.frame.depth + 1) ?? 0)}px`)
      .selectAll("div").data(boxes).join("div")
      .attr("role", "treeitem").attr("aria-level", ({ frame }) => frame.depth + 1)
      .attr("data-name", ({ frame }) => frame.line.name).attr("title", ({ frame }) => describe(frame))
      .attr("class", ({ frame: { line } }) => (line.module === undefined ? null : line.inlined ? "inlined" : "called"))
      .classed("above", ({ frame }) => frame.depth < zoomed.depth)
      .style("--hue", ({ frame }) => hueOf(frame)).style("top", ({ frame }) => `${ROW_HEIGHT * frame.depth}px`)
      .style("left", ({ left }) => `${100 * left}%`).style("width", ({ width }) => `${100 * width}%`)
      .text(({ frame }) => frame.line.name)
      .on("pointerenter focus", (_, { frame }) => show(frame)).on("pointerleave blur", () => show(null))
      .on("click", (_, { frame }) => zoom(frame).focus()).on("keydown", move);
    divs.append("span").text(({ frame }) => ` ${briefPlace(frame) || figure(frame.amount)}`);
    element("reset").disabled = zoomed === root;
    show(null);
    search();
    return choose(zoomed);
  };

  const move = (event, box) => {
    const row = boxes.filter(({ frame }) => frame.depth === box.frame.depth);
    const go = (frame) => frame && choose(frame).focus();
    const action = {
      ArrowUp: () => go(box.frame.parent),
      ArrowDown: () => go(boxes.find(({ frame }) => frame.parent === box.frame)?.frame),
      ArrowLeft: () => go(row[row.indexOf(box) - 1]?.frame),
      ArrowRight: () => go(row[row.indexOf(box) + 1]?.frame),
      Enter: () => zoom(box.frame).focus(),
      Escape: () => zoom(root).focus(),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  };

  const sumText = () => {
    const { grown, shrunk } = root.amount;
    if (!measure.isChange) return `${measure.format(grown)} in all.`;
    if (!grown && !shrunk) return "No call site has grown or shrunk since the baseline.";
    return `${figure(root.amount)} since the baseline.${grown ? "" : " Nothing grew."}`;
  };

  const draw = () => {
    measure = measures[element("measure").selectedIndex];
    buildTree();
    element("sum").textContent = sumText();
    zoom(root);
  };

  if (measures.length === 0) {
    element("sum").textContent = "Nothing has been allocated.";
    element("measure").closest(".controls").remove();
  } else {
    d3.select("#measure").selectAll("option").data(measures).join("option").text(({ title }) => title);
    d3.selectAll("#measure, #inverted, #by-line").on("change", draw);
    d3.select("#search").on("input", search);
    d3.select("#reset").on("click", () => zoom(root).focus());
    draw();
  }
}
