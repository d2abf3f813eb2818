import { get, repeat } from "../api.js";
import { choice, empty, h, panel, update } from "../dom.js";
import { now } from "../live.js";
import { PERIODS, plot, USUAL_PERIOD } from "../parts/charts.js";
import { tag } from "../parts/marks.js";
import { capital, link, sortedBy, word } from "../words.js";

const POLL_MS = 3000;
const POLLS_PER_TREND = 10;
const TONES = {
  normal: "",
  possible: "",
  probable: "questionable",
  monitor: "questionable",
  major: "faulty",
};

export default function show(page, { query, live, signal }) {
  const [list, chart, title] = [h("div"), h("div"), h("span")];
  const period = choice(
    PERIODS,
    { "aria-label": "Period", onchange: () => loadTrend().catch(complain) },
    USUAL_PERIOD,
  );
  page.append(panel("Temperatures", null, list), panel(title, period, chart));
  const complain = (error) => update(chart, empty(capital(error.message)));
  let [parts, polls] = [null, 0];
  repeat(signal, POLL_MS, () => loadParts().catch(complain));
  live.watch(signal, showParts);

  async function loadParts() {
    parts = Map.groupBy(sortedBy("part", sortedBy("phase", await get("temperatures"))), (one) => one.part);
    showParts();
    if (polls++ % POLLS_PER_TREND === 0) await loadTrend();
  }

  async function loadTrend() {
    const [part, from, to] = [chosen(), now() - period.value, now()];
    const trend = part ? await get("temperatures/trend", { part, since: new Date(from).toISOString() }) : [];
    const series = trend.map(({ name, points }) => ({
      name,
      points: points.map(([time, value]) => [Date.parse(time), value]),
    }));
    const measured = series.some(({ points }) => points.some(([, value]) => value !== null));
    update(title, part ? `Trend of ${part}` : "Trend");
    update(
      chart,
      measured
        ? plot(series, { unit: "°C", joined: true, from, to })
        : empty("Nothing was measured in this period."),
    );
  }

  function chosen() {
    return query.part ?? [...parts.keys()][0];
  }

  function showParts() {
    if (!parts) return;
    const row = ([part, phases]) =>
      h(
        "li",
        { "aria-current": part === chosen() && "true" },
        h(
          "div",
          h("a.name", { href: link("temperatures", { part }) }, part),
          h("small", phases[0].switch ? `Switch ${phases[0].switch}` : phases[0].camera),
        ),
        h("div.phases", phases.map(reading)),
      );
    update(
      list,
      parts.size ? h("ul.plain", [...parts].map(row)) : empty("No thermal camera has measured anything yet."),
    );
  }

  function reading({ phase, max_c: celsius, grade, over_phases_k: rise, valid_until: validUntil }) {
    const current = !live.lost && live.state?.online && Date.parse(validUntil) + POLL_MS > now();
    if (!current || celsius === null) return h("span", tag("invalid", `${phase} unknown`));
    const finding = TONES[grade] && [word(grade), rise > 0 && `, +${rise.toFixed(0)} K`];
    return h("span", tag(TONES[grade], `${phase} ${celsius.toFixed(1)} °C`), h("small", finding));
  }
}
