import { empty, h, panel, update } from "../dom.js";
import { badge, PRIORITIES, tag } from "../parts/marks.js";
import { age, count, link, sortedBy } from "../words.js";

// The worst first, so that 500 sites need no scrolling to find it.
const concern = (site) =>
  [site.high, !site.online, site.medium, site.invalid, site.low, 1].findIndex(Boolean);

export default function show(page, { live, signal }) {
  const [tiles, summary] = [h("div"), h("span.summary")];
  const find = h("input", {
    type: "search",
    placeholder: "Find a site",
    "aria-label": "Find a site",
    oninput: redraw,
  });
  page.append(panel(["Fleet", summary], find, tiles));
  live.watch(signal, redraw);

  function redraw() {
    if (!live.state) return;
    const sites = sortedBy("site", live.state.sites).toSorted((one, other) => concern(one) - concern(other));
    const shown = sites.filter(({ site }) => site.toLowerCase().includes(find.value.trim().toLowerCase()));
    const silent = sites.filter((site) => !site.online).length;
    update(summary, tag("", count(sites.length, "site")), silent > 0 && tag("invalid", `${silent} silent`));
    update(
      tiles,
      shown.length
        ? h("div.tiles", shown.map(tile))
        : empty(sites.length ? "No site matches." : "No site has been heard yet."),
    );
  }
}

function tile(site) {
  const total = site.good + site.questionable + site.invalid;
  const doubts = [
    site.invalid && tag("invalid", `${site.invalid} unknown`),
    site.questionable && tag("questionable", `${site.questionable} doubtful`),
  ].filter(Boolean);
  let [tone, says] = [site.high ? "faulty" : "good", doubts.length ? doubts : `All ${total} good`];
  if (!site.online) [tone, says] = ["invalid", site.heard_at ? `Silent for ${age(site.heard_at)}` : "Silent"];
  if (site.lost) [tone, says] = ["invalid", "No connection"];
  return h(
    "a.tile.site",
    { "data-key": site.site, class: tone, href: link("overview", { site: site.site }), title: site.site },
    h("span.name", site.site),
    h("small", says),
    h(
      "span.counts",
      PRIORITIES.map((priority) => site[priority] > 0 && h("span", badge(priority), site[priority])),
    ),
  );
}
