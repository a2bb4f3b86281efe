// Draws memory over time. A sample's levels hold until the next sample.
/* global UNITS, bytes, duration, element, snapshot, unitOf */
"use strict";

{
  const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [220, 8, 24, 68, 24];
  const samples = snapshot.timeline;
  const series = [
    { key: "resident_bytes", title: "Resident", colour: "var(--faint)" },
    { key: "live_bytes", title: "Live on the heap", colour: "var(--heap)" },
    { key: "mapped_bytes", title: "Mapped by the program", colour: "var(--mapped)" },
  ].map((one) => ({ ...one, highest: d3.max(samples, (sample) => sample[one.key]) }));
  // A vast reservation would flatten the other lines, so it is drawn only on request.
  const inUse = Math.max(series[0].highest, series[1].highest, snapshot.total.held_bytes);
  for (const one of series) one.shown = one.highest <= 4 * inUse;

  const x = d3.scaleLinear().domain([0, Math.max(1, snapshot.milliseconds)]);
  const legend = d3.select("#legend").selectAll("label").data(series).join("label").attr("id", ({ key }) => key);
  let pointedTime = null;

  const point = (time) => {
    pointedTime = time;
    const sample = samples.findLast((each) => each.milliseconds <= (time ?? Infinity)) ?? samples[0];
    legend.select("span").text(({ key, title }) => ` ${title}: ${bytes(sample[key])}`);
    d3.select("#pointer").attr("d", time === null ? null : `M${x(time)},${TOP}V${HEIGHT - BOTTOM}`);
    element("moment").textContent = time === null
      ? "The figures are the last ones. Point at the chart, or use the arrow keys in it, for those of another moment."
      : `At ${duration(time)}.`;
  };

  const draw = () => {
    const width = element("timeline").clientWidth;
    const shown = series.filter((one) => one.shown);
    const highest = Math.max(1, ...shown.map((one) => one.highest));
    const unit = unitOf(highest);
    const y = d3.scaleLinear([0, highest / 1024 ** unit], [HEIGHT - BOTTOM, TOP]).nice(5);
    x.range([LEFT, width - RIGHT]);

    const svg = d3.select("#timeline").html("").append("svg").attr("width", "100%").attr("height", HEIGHT);
    svg.append("g").attr("id", "time-axis").attr("transform", `translate(0,${HEIGHT - BOTTOM})`)
      .call(d3.axisBottom(x).ticks(width / 140).tickFormat(duration));
    svg.append("g").attr("id", "size-axis").attr("transform", `translate(${LEFT},0)`)
      .call(d3.axisLeft(y).ticks(5).tickFormat((value) => `${value} ${UNITS[unit]}`));
    const line = ({ key }) => d3.line((sample) => x(sample.milliseconds), (sample) => y(sample[key] / 1024 ** unit))
      .curve(d3.curveStepAfter)(samples);
    svg.selectAll(".series").data(shown).join("path").attr("class", ({ key }) => `series ${key}`).attr("d", line)
      .style("stroke", ({ colour }) => colour);
    if (snapshot.baseline) {
      const at = x(snapshot.baseline.milliseconds);
      const onLeft = at > width / 2;
      svg.append("path").attr("class", "mark").attr("d", `M${at},${TOP}V${HEIGHT - BOTTOM}`);
      svg.append("text").attr("x", at + (onLeft ? -4 : 4)).attr("y", 18).attr("text-anchor", onLeft ? "end" : "start")
        .text("baseline");
    }
    svg.append("path").attr("id", "pointer").attr("stroke", "currentColor");
    point(pointedTime);
  };

  legend.append("input").attr("type", "checkbox").property("checked", (one) => one.shown)
    .style("accent-color", ({ colour }) => colour)
    .on("change", (event, one) => {
      one.shown = event.target.checked;
      draw();
    });
  legend.append("span").style("color", ({ colour }) => colour);

  x.clamp(true);
  d3.select("#timeline")
    .on("pointermove", (event) => point(x.invert(d3.pointer(event)[0])))
    .on("pointerleave blur", () => point(null))
    .on("keydown", (event) => {
      const times = samples.map((sample) => sample.milliseconds);
      const now = pointedTime ?? times.at(-1);
      const next = {
        ArrowLeft: times.findLast((time) => time < now),
        ArrowRight: times.find((time) => time > now),
        Home: times[0],
        End: times.at(-1),
      }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      point(next);
    });
  addEventListener("resize", draw);
  draw();
}
