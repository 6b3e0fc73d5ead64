// A form with written text leaves only once the site says it would take it: a failed post loses the text.

const WRITTEN = "[data-draft], [method=post]:has(textarea)";
const notice = document.getElementById("not-sent");
let held;
let cleared = false;

function hold(event) {
  if (cleared || !event.target.matches(WRITTEN)) return;
  event.preventDefault();
  event.stopPropagation();
  held = { form: event.target, pressed: event.submitter };
  htmx.trigger(notice, "ask");
}

function send({ target, detail }) {
  if (target !== notice) return;
  // A poll may have taken the button away meanwhile.
  cleared = notice.hidden = detail.xhr.status === 204 && held.pressed?.isConnected !== false;
  if (cleared) held.form.requestSubmit(held.pressed);
  cleared = false;
}

addEventListener("submit", hold, { capture: true });
// On the window, so that live.js has renewed the form's token by then.
addEventListener("htmx:afterRequest", send);
