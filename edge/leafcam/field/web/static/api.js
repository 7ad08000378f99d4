// Requests to the device.

export async function request(path, { method = "GET", json, body, headers } = {}) {
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method,
      body: json ? JSON.stringify(json) : body,
      headers: { "X-Leafcam": "1", ...(json && { "Content-Type": "application/json" }), ...headers },
    });
  } catch {
    throw new Error("The device does not answer. Check that it is on, and that the phone is on its Wi-Fi.");
  }
  if (response.status === 401) location.hash = "unlock";
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

export const call = async (path, options) => (await request(path, options)).json();

// The device closes the connection on an oversized file, and browsers then show no reason.
export function send(path, file, maxMegabytes) {
  if (file.size > maxMegabytes * 1e6) throw new Error(`The file has over ${maxMegabytes} MB. Choose a smaller one.`);
  return call(path, { method: "POST", body: file });
}
