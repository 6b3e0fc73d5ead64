// Keeps polled parts of a page current, and says so when it cannot.

import { isPresent, setIdleSecondsLeft } from "./presence.js";

const LEAVING_MS = 5000;
const title = document.title;
const lastAnswer = new WeakMap();
let leftAt = 0;
// What was already waiting when the page first learned of the queue is not news.
let known = document.querySelector("[data-waiting]") && arrivals();

function chime() {
  if (document.documentElement.dataset.sound !== "on") return;
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 660 });
  const volume = new GainNode(audio, { gain: 0.2 });
  tone.frequency.setValueAtTime(880, 0.18);
  volume.gain.exponentialRampToValueAtTime(0.001, 0.9);
  tone.connect(volume).connect(audio.destination);
  tone.onended = () => audio.close();
  tone.start();
  tone.stop(0.9);
}

// An element with data-arrival names something that waits. A name not seen before is news.
function arrivals() {
  const elements = [...document.querySelectorAll("[data-arrival]")];
  return new Map(elements.map(({ dataset }) => [dataset.arrival, dataset.announce]));
}

function announceArrivals() {
  const now = arrivals();
  known ??= now;
  const news = [...now].filter(([name]) => !known.has(name));
  known = new Map([...known, ...now]);
  if (!news.length) return;
  const line = Object.assign(document.createElement("p"), { textContent: news[0][1] });
  document.getElementById("announcer").replaceChildren(line);
  chime();
}

function countInTitle() {
  const waiting = Number(document.querySelector("[data-waiting]")?.dataset.waiting);
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

function show(id, shown) {
  const notice = document.getElementById(id);
  if (shown && notice.hidden) chime();
  notice.hidden = !shown;
}

document.addEventListener("htmx:configRequest", (event) => {
  if (event.detail.elt.matches("[data-while-present]") && !isPresent()) event.preventDefault();
});

addEventListener("beforeunload", () => (leftAt = Date.now()));

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr } = event.detail;
  // Following the redirect to the sign-in page would throw a draft away.
  if (xhr.status === 401) event.preventDefault();
  // A poll's redirect would cancel the user's own click. If they stay after all, a later poll repeats it.
  if (xhr.getResponseHeader("HX-Redirect") && Date.now() - leftAt < LEAVING_MS) event.preventDefault();
});

// An unchanged answer is not swapped in, which would disturb a screen reader's place.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.target.matches("[data-poll]") || !detail.shouldSwap) return;
  detail.shouldSwap = lastAnswer.get(detail.target) !== detail.serverResponse;
  lastAnswer.set(detail.target, detail.serverResponse);
});

document.addEventListener("htmx:afterSwap", () => {
  announceArrivals();
  countInTitle();
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  const offline = xhr.status === 0 || xhr.status >= 500;
  show("offline", offline);
  if (offline || xhr.status === 403) return;
  show("signed-out", xhr.status === 401);
  document.body.classList.toggle("signed-out", xhr.status === 401);
  setIdleSecondsLeft(xhr.getResponseHeader("Idle-Seconds-Left"));
  // Signing in again changes the token, and the draft on this page must still be accepted.
  const token = xhr.getResponseHeader("X-CSRFToken");
  if (token) for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = token;
});

document.addEventListener("change", ({ target }) => target.dataset.preference === "sound" && chime());
countInTitle();
