// Lend the device the phone's clock and position.
import { call } from "./api.js";

let position;

export const phonePosition = () => (position && Date.now() - position.timestamp < 60000 ? position.coords : null);

export function locate() {
  const options = { enableHighAccuracy: true, maximumAge: 3000, timeout: 15000 };
  navigator.geolocation?.getCurrentPosition((found) => (position = found), () => {}, options);
}

// Returns the device's status.
export function report() {
  const json = { time: Date.now() / 1000, utc_offset: -new Date().getTimezoneOffset() };
  if (position) {
    const { latitude, longitude, accuracy } = position.coords;
    Object.assign(json, { latitude, longitude, accuracy, age: Math.abs(Date.now() - position.timestamp) / 1000 });
  }
  return call("phone", { method: "POST", json, once: true, patience: 4000 });
}
