// The frame around every page: the session, the header and the choice of page.

import { get, may, send, session } from "./api.js";
import { askAuthor, author, button } from "./dialogs.js";
import { empty, h, update } from "./dom.js";
import { Live, now } from "./live.js";
import { badge, PRIORITIES } from "./parts/marks.js";
import { capital, clock, link, zone } from "./words.js";

const RETRY_MS = 2000;
const EVERYWHERE = { overview: "Overview", alarms: "Alarms", history: "History" };
const AT_A_SITE = {
  temperatures: "Temperatures",
  review: "Review",
  setup: "Commissioning",
  report: "Report",
};
const BELOW = { switch: "overview", camera: "setup" };
const PAGES = [...Object.keys({ ...EVERYWHERE, ...AT_A_SITE, ...BELOW }), "fleet", "changes"];

const top = document.getElementById("top");
let live;
let leaving = new AbortController();

async function start() {
  leaving.abort();
  live?.stop();
  live = session.role = null;
  update(top);
  try {
    import(`./pages/${wanted().asked}.js`).catch(() => {}); // a head start; `show` reports any failure
    Object.assign(session, await get("session"), { onEnd: start });
    await navigate();
  } catch (error) {
    if (error.status === 401) return show("signin", { signedIn: start });
    document.getElementById("page").replaceChildren(empty(capital(error.message)));
    setTimeout(start, RETRY_MS);
  }
}

function wanted() {
  const [path, search] = location.hash.split("?");
  const asked = PAGES.find((name) => `#/${name}` === path) ?? "overview";
  return { asked, query: Object.fromEntries(new URLSearchParams(search)) };
}

async function navigate() {
  if (!session.role) return;
  const { asked, query } = wanted();
  const site = session.site ?? query.site;
  const page = site || ["alarms", "history", "changes"].includes(asked) ? asked : "fleet";
  if (!live || live.site !== site) {
    live?.stop();
    live = new Live(site);
  }
  leaving.abort();
  leaving = new AbortController();
  const scope = { site: session.site ? undefined : site }; // what every link and call has to carry
  live.addEventListener("change", () => showTop(page, scope), { signal: leaving.signal });
  showTop(page, scope);
  await show(page, { query, scope, live, signal: leaving.signal });
}

async function show(name, context) {
  const page = h("main", { id: "page", class: name });
  for (const box of document.querySelectorAll("dialog")) box.close();
  document.getElementById("page").replaceWith(page);
  try {
    await (await import(`./pages/${name}.js`)).default(page, context);
  } catch (error) {
    page.append(
      empty(
        capital(error.message),
        " ",
        button("Try again", () => location.reload()),
      ),
    );
  }
}

function showTop(page, scope) {
  const { state, site } = live;
  const pages = site
    ? { ...EVERYWHERE, ...(session.site && AT_A_SITE) }
    : { alarms: "Alarms", history: "History" };
  if (!state?.cameras?.some((camera) => camera.thermal)) delete pages.temperatures;
  const tab = ([name, label], query = scope) =>
    h("a", { href: link(name, query), "aria-current": name === (BELOW[page] ?? page) && "page" }, label);
  const standing = state?.alarms?.filter((alarm) => !alarm.shelved_until) ?? [];
  const counts = PRIORITIES.map((priority) => [
    priority,
    standing.filter((one) => one.priority === priority),
  ]);
  const unseen = standing.filter((alarm) => !alarm.acknowledged).length;
  const warning = warningOf(state);
  document.title = `${live.lost ? "NO CONNECTION · " : unseen ? `(${unseen}) ` : ""}${site ?? "Fleet"} · Bladewatch`;
  document.body.classList.toggle("lost", live.lost);
  update(
    top,
    h(
      "div.bar",
      h(
        "a.brand",
        { href: link("overview", scope) },
        h("img", { src: "icon.svg", alt: "" }),
        site ?? "Bladewatch",
      ),
      h(
        "nav",
        !session.site && tab(["fleet", "Fleet"], {}),
        Object.entries({ ...pages, changes: "Changes" }).map((one) => tab(one)),
      ),
      h(
        "a.counts",
        { href: link("alarms", scope), "aria-label": "Standing alarms" },
        counts.map(
          ([priority, all]) =>
            all.length > 0 &&
            h(
              "span",
              badge(
                priority,
                all.some((one) => !one.acknowledged),
              ),
              all.length,
            ),
        ),
      ),
      h(
        "time",
        { title: "The daemon's clock, in this computer's zone" },
        live.lost ? "--:--:--" : clock(now()).slice(11),
        h("small", zone()),
      ),
      who(),
    ),
    warning && h("div.banner", { role: "alert" }, warning),
  );
}

function warningOf(state) {
  if (live.lost) {
    const since = state ? ` since ${clock(state.time)}` : "";
    return [
      h("strong", `No connection${since}.`),
      " Nothing on this page is current. ",
      capital(live.cause ?? ""),
    ];
  }
  return state?.online === false && [h("strong", "This site is silent."), " Its positions are not known."];
}

function who() {
  if (!session.name) return may("operator") && button(author() ?? "Your name", askAuthor, { class: "who" });
  const signOut = () => send("session", undefined, "DELETE").then(start);
  return h("span.who", `${session.name} (${session.role}) `, button("Sign out", signOut));
}

addEventListener("hashchange", navigate);
start();
