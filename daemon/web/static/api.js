// Calls the API.

const PATIENCE_MS = 120_000;

export const session = { name: null, role: null, site: null, onEnd() {} };

export const may = (role) => session.site !== null && (session.role === "engineer" || session.role === role);

export const queryOf = (values) => {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
};

export const address = (route, query = {}) => `api/v1/${route}${queryOf(query)}`;

export const get = (route, query, patienceMs) => call("GET", address(route, query), undefined, patienceMs);

export const send = (route, body, method = "POST") => call(method, address(route), JSON.stringify(body));

async function call(method, url, body, patienceMs = PATIENCE_MS) {
  const options = { method, body, headers: { "Content-Type": "application/json" } };
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(patienceMs) }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  if (response.status === 401 && session.role) session.onEnd();
  const answer = response.status === 204 ? null : await response.json().catch(() => ({}));
  if (!response.ok) {
    const error = new Error(answer.detail ?? `The daemon answered ${response.status}.`);
    throw Object.assign(error, { status: response.status });
  }
  return answer;
}

// Runs `work` until the signal ends, with a pause between one run's end and the next one's start.
export async function repeat(signal, pauseMs, work) {
  while (!signal.aborted) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
