import { parse, type Spec, View } from "vega";
import { CONFIG } from "../../report/charts/look.js";

/** A chart that stays in the page and takes new data. It fills its container, whose size the style sheet sets. */
export function liveView(container: HTMLElement, spec: Spec): View {
  const view = new View(
    parse({ autosize: { type: "none", contains: "padding" }, width: 200, height: 150, ...spec }, CONFIG),
    {
      renderer: "svg",
      container: container.appendChild(document.createElement("div")),
    },
  );
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width > 0) view.width(contentRect.width).height(contentRect.height).runAsync();
  }).observe(container);
  return view;
}

export const constants = (values: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));

/** The encoding that places a datum's x and y on the scales of those names. */
export const AT = { x: { scale: "x", field: "x" }, y: { scale: "y", field: "y" } };
