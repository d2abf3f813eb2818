// Keeps the present state fresh, and stops vouching for it when the daemon is silent.
// It polls: a browser allows six connections to a host, so a stream in each window would hang the seventh.

import { get, repeat } from "./api.js";

const POLL_MS = 1000;
const FLEET_POLL_MS = 2000;
const VOUCH_MS = 6000;

let clockOffsetMs = 0;

// The daemon's time, which this computer's clock may not share.
export const now = () => Date.now() + clockOffsetMs;

export class Live extends EventTarget {
  #answer;
  #askedAt = 0;
  #failed = false;
  #ending = new AbortController();

  // With no site, it follows the fleet.
  constructor(site) {
    super();
    this.site = site;
    const { signal } = this.#ending;
    repeat(signal, site ? POLL_MS : FLEET_POLL_MS, () => this.refresh());
    repeat(signal, POLL_MS, () => this.lost && this.#tell());
    document.addEventListener("visibilitychange", () => this.#wake(), { signal });
  }

  get lost() {
    return this.#failed || (this.#askedAt > 0 && Math.abs(Date.now() - this.#askedAt) > VOUCH_MS);
  }

  get state() {
    const answer = this.#answer;
    if (!answer || !this.lost) return answer;
    return {
      ...answer,
      switches: answer.switches?.map((one) => ({ ...one, quality: "invalid", reason: "no_connection" })),
      cameras: answer.cameras?.map((one) => ({ ...one, trouble: "no_connection", detail: null })),
      sites: answer.sites?.map((one) => ({ ...one, lost: true })),
    };
  }

  // Calls `show` now and after every change, until the signal ends.
  watch(signal, show) {
    const call = () => this.state && show(this.state);
    this.addEventListener("change", call, { signal });
    call();
  }

  async refresh() {
    const askedAt = Date.now();
    try {
      const answer = await get(this.site ? "overview" : "sites", { site: this.site }, VOUCH_MS);
      if (askedAt < this.#askedAt && this.#askedAt <= Date.now()) return; // a later answer came first
      [this.#answer, this.#askedAt, this.#failed] = [answer, askedAt, false];
      clockOffsetMs = Date.parse(answer.time) - Date.now();
    } catch (error) {
      this.#failed = true;
      this.cause = error.message;
    }
    this.#tell();
  }

  stop() {
    this.#ending.abort();
  }

  #wake() {
    this.#tell();
    this.refresh();
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}
