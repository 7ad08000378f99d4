// Requests to the device. One that changes something is sent until it arrives, under one key so that it counts once.
import { t, told } from "./text.js";
import { pause, show } from "./ui.js";

const PATIENCE_MS = 20000; // At the edge of range a request hangs and never fails.
const SLOWEST_BYTES_PER_MS = 50;
let queue = Promise.resolve();
let waiting = 0;

export class Unreachable extends Error {}

async function attempt(path, { method, json, body, headers, patience = PATIENCE_MS }) {
  try {
    const response = await fetch(`api/${path}`, {
      method,
      body: json ? JSON.stringify(json) : body,
      headers: { "X-Leafcam": "1", ...(json && { "Content-Type": "application/json" }), ...headers },
      signal: AbortSignal.timeout(Math.ceil(patience + (body?.size ?? 0) / SLOWEST_BYTES_PER_MS)),
    });
    await response.clone().blob(); // The link may break in the middle of the reply too.
    return response;
  } catch {
    throw new Unreachable(t("The device does not answer. Check that it is on, and that the phone is on its Wi-Fi."));
  }
}

async function insist(path, options) {
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (;;) {
    const response = await attempt(path, { ...options, headers }).catch(() => null);
    if (response && response.status !== 409) return response;
    if (!response) show("cut-off", t("Cut off from the device. Keep this page open: your change will be sent once the link is back."));
    headers["X-Leafcam-Retry"] = "1";
    await pause(1000);
  }
}

function inTurn(path, options) {
  waiting += 1;
  queue = queue.then(() => insist(path, options));
  return queue.finally(() => {
    waiting -= 1;
    if (!waiting) show("cut-off", null);
  });
}

// `once` is for what would be wrong if it arrived late, such as the time or a shut-down.
export async function request(path, { method = "GET", once = method === "GET", ...options } = {}) {
  const patience = method === "GET" ? 3 * PATIENCE_MS : undefined;
  const response = await (once ? attempt : inTurn)(path, { method, patience, ...options });
  if (response.status === 401) location.hash = "unlock";
  if (!response.ok) throw new Error(told((await response.json().catch(() => ({}))).error ?? response.statusText));
  return response;
}

export const call = async (path, options) => (await request(path, options)).json();

// The device closes the connection on an oversized file, and browsers then show no reason.
export async function send(path, file, maxMegabytes, options) {
  if (file.size > maxMegabytes * 1e6) throw new Error(t("The file has over {count} MB. Choose a smaller one.", { count: maxMegabytes }));
  // A copy, since a file that the phone takes away later would look like a link that never comes back.
  return call(path, { method: "POST", body: new Blob([await file.arrayBuffer()]), ...options });
}

window.addEventListener("beforeunload", (event) => waiting && event.preventDefault());
