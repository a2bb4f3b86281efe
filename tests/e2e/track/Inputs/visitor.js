// Uses the page as a visitor would, and writes what it saw into the document.
{
  const seen = { errors: [] };
  addEventListener("error", (event) => seen.errors.push(event.message));
  addEventListener("securitypolicyviolation", (event) => seen.errors.push(event.blockedURI));

  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const frames = () => Object.fromEntries(
    all("#flame g").map((frame) => [frame.getAttribute("name"), frame.querySelector("title").textContent]));
  const enter = (selector, value, event) => {
    one(selector).value = value;
    one(selector).dispatchEvent(new Event(event));
  };

  addEventListener("load", () => {
    try {
      seen.loaded = performance.getEntriesByType("resource").length;
      seen.bold = all("b").length;
      seen.legend = one("#legend").textContent;
      seen.series = all("#timeline .series").map((path) => path.getTotalLength());
      seen.categories = one("#categories").textContent;
      seen.growth = frames();
      enter("#measure", "bytes allocated in total", "change");
      seen.total = frames();
      enter("#search", "FILL_", "input");
      seen.found = one("#found").textContent;
      one('#flame g[name="burst"]').dispatchEvent(new MouseEvent("click"));
      seen.zoomed = frames();
      one("#reset").click();
      seen.unzoomed = frames();
    } catch (error) {
      seen.errors.push(String(error));
    }
    document.body.append(Object.assign(document.createElement("output"), { id: "seen", value: JSON.stringify(seen) }));
  });
}
