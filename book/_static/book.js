// Cues on what scrolls sideways, light pages for printing, and clean excerpts in search results.

addEventListener("DOMContentLoaded", () => {
  const cues = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      target.classList.toggle("nl-scrolls", target.scrollWidth > target.clientWidth + 2);
    }
  });
  const wide = ".nl-table, .pst-scrollable-table-container, .cell_output pre";
  document.querySelectorAll(wide).forEach((element) => cues.observe(element));

  if (typeof Search === "undefined") return;
  const asText = Search.htmlToText;
  Search.htmlToText = (source, anchor) => {
    const page = new DOMParser().parseFromString(source, "text/html");
    page.querySelectorAll(".cell_input, details.hide, .nl-embed, div.math, .onlyprint")
      .forEach((element) => element.remove());
    page.querySelectorAll("span.math").forEach((element) => element.replaceWith(plainly(element)));
    return asText(page.documentElement.outerHTML, anchor);
  };
});

function plainly(formula) {
  const signs = { lambda: "λ", alpha: "α", gamma: "γ", theta: "θ", delta: "δ", lVert: "‖", rVert: "‖" };
  const text = formula.textContent.slice(2, -2).replace(/\\(\w+) ?/g, (all, name) => signs[name] ?? all);
  return /[\\{^_]/.test(text) ? "…" : text;
}

{
  const { dataset } = document.documentElement;
  let theme = null, opened = [];
  addEventListener("beforeprint", () => {
    theme ??= dataset.theme;
    dataset.theme = "light";
    opened.push(...document.querySelectorAll(".tag_hide-cell details:not([open])"));
    for (const each of opened) each.open = true;
  });
  addEventListener("afterprint", () => {
    dataset.theme = theme ?? dataset.theme;
    for (const each of opened) each.open = false;
    [theme, opened] = [null, []];
  });
}
