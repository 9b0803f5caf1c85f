// The buttons, keys and gestures. The page's address stores the view, so that it can be shared.

const LEAST_SPAN = 4;
const MOST_SPAN = 60;
const PINCH = 1.3; // How much two fingers must part or close for one step of zoom.
const ADDRESS_DELAY = 150; // In milliseconds. Browsers refuse a flood of new addresses.

const record = JSON.parse(byId("record").textContent);
const timeline = new Timeline(record);
const boards = new Boards(record, timeline, byId("boards"));
const words = new Words(record, timeline, boards);
const world = byId("world");
const { style } = document.documentElement;
const hasSecrets = record.boards.length > 1;
const longestSide = Math.max(...record.size);
const usualSpan = Math.min(longestSide, Math.min(innerWidth, innerHeight) < 540 ? 10 : 16);

let selection = null;
let look = null; // A cell that the window shows instead of the selection.
let span = usualSpan;
let timer = null;
let addressTimer = null;
let fingersApart = 0;

function render() {
  boards.draw(span, selection, look ?? selection ?? timeline.now.spot);
  byId("slider").value = timeline.step;
  say({ play: timer ? "Pause" : "Play", "reveal-verb": world.hidden ? "Show" : "Hide" });
  words.tellStep();
  words.tellCell(selection);
  addressTimer ??= setTimeout(writeAddress, ADDRESS_DELAY);
}

function writeAddress() {
  addressTimer = null;
  const view = {
    step: timeline.step,
    cell: selection,
    world: world.hidden && "hidden",
    span: span !== usualSpan && span,
    theme: style.colorScheme,
  };
  const pairs = Object.entries(view).filter(([, value]) => value).map((pair) => pair.join("="));
  history.replaceState(null, "", `${location.href.split("#")[0]}#${pairs.join("&")}`);
}

function readAddress() {
  const view = new URLSearchParams(location.hash.slice(1));
  go(parseInt(view.get("step")) || 0);
  const cell = spotOf(view.get("cell") ?? "");
  const isOnBoard = record.size.every((cells, axis) => cell[axis] >= 0 && cell[axis] < cells);
  select(isOnBoard ? cell.slice(0, 2) : null);
  world.hidden = hasSecrets && view.get("world") === "hidden";
  setSpan(parseInt(view.get("span")) || usualSpan);
  style.colorScheme = ["light", "dark"].find((theme) => theme === view.get("theme")) ?? "";
}

function spotOf(text) {
  return text.split(",").map((number) => parseInt(number));
}

function pause() {
  clearInterval(timer);
  timer = null;
}

function play() {
  pause();
  timer = setInterval(() => {
    timeline.seek(timeline.step + 1);
    if (timeline.step === timeline.last) pause();
    render();
  }, 1000 / byId("speed").value);
}

function go(step) {
  pause();
  timeline.seek(step);
}

// Go to the next or the previous event. Routine events are skipped, unless there are no others.
function goToEvent(direction) {
  const rare = words.events.filter(({ isRoutine }) => !isRoutine);
  const steps = (rare.length ? rare : words.events).map(({ step }) => step);
  if (direction > 0) go(steps.find((step) => step > timeline.step) ?? timeline.last);
  else go(steps.findLast((step) => step < timeline.step) ?? 0);
}

function select(spot) {
  [selection, look] = [spot, null];
  document.querySelector("aside").scrollTop = 0;
}

function moveSelection(...offset) {
  const moved = (place, axis) => Math.max(0, Math.min(record.size[axis] - 1, place + offset[axis]));
  select((selection ?? timeline.now.spot).map(moved));
}

function setSpan(cells) {
  span = Math.min(longestSide, MOST_SPAN, Math.max(LEAST_SPAN, Math.round(cells)));
}

function pinch({ type, touches }) {
  if (touches.length !== 2) return;
  const apart = Math.hypot(touches[0].clientX - touches[1].clientX, touches[0].clientY - touches[1].clientY);
  if (type === "touchmove") {
    if (apart < fingersApart * PINCH && apart > fingersApart / PINCH) return;
    commands[apart > fingersApart ? "zoom-in" : "zoom-out"]();
  }
  fingersApart = apart;
}

// Each command is named by the id of its button.
const commands = {
  first: () => go(0),
  back: () => go(timeline.step - 1),
  forward: () => go(timeline.step + 1),
  last: () => go(timeline.last),
  play() {
    if (timer) return pause();
    if (timeline.step === timeline.last) go(0);
    play();
  },
  "next-event": () => goToEvent(1),
  reveal() {
    world.hidden = hasSecrets && !world.hidden;
  },
  theme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  },
  "zoom-in": () => setSpan(span / 1.5),
  "zoom-out": () => setSpan(span * 1.5),
};

const keys = {
  home: commands.first,
  arrowleft: commands.back,
  arrowright: commands.forward,
  end: commands.last,
  " ": commands.play,
  n: commands["next-event"],
  p: () => goToEvent(-1),
  v: commands.reveal,
  t: commands.theme,
  "+": commands["zoom-in"],
  "-": commands["zoom-out"],
  w: () => moveSelection(0, -1),
  a: () => moveSelection(-1, 0),
  s: () => moveSelection(0, 1),
  d: () => moveSelection(1, 0),
  escape: () => select(null),
};

function on(target, type, handle) {
  target.addEventListener(type, (event) => {
    handle(event);
    render();
  });
}

for (const [id, command] of Object.entries(commands)) on(byId(id), "click", command);
on(byId("slider"), "input", ({ target }) => go(Number(target.value)));
on(byId("speed"), "change", () => timer && play());
on(byId("boards"), "click", ({ target }) => {
  const spot = target.closest("[data-spot]")?.dataset.spot;
  select(spot && spot !== String(selection) ? spotOf(spot) : null);
});
for (const type of ["touchstart", "touchmove"]) {
  byId("boards").addEventListener(type, (event) => {
    const before = span;
    pinch(event);
    if (span !== before) render();
  }, { passive: true });
}
on(document, "click", ({ target, detail }) => {
  if (target.dataset.step) go(Number(target.dataset.step));
  if (target.dataset.look) look = spotOf(target.dataset.look);
  if (detail) target.closest("button")?.blur(); // Otherwise Space would press the clicked button again.
});
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const ownKeys = { BUTTON: [" "], SELECT: [" ", "home", "end"] }[event.target.tagName] ?? [];
  if (!keys[key] || ownKeys.includes(key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[key]();
  render();
});
on(window, "hashchange", readAddress);
addEventListener("resize", render);

byId("slider").max = timeline.last;
byId("reveal").hidden = byId("reveal-key").hidden = !hasSecrets;
byId("next-event").hidden = !words.events.length;
readAddress();
render();
