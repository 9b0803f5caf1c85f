// Drawing the boards. A large one is shown through a window, so a step costs the same on any map.

const CELL = 100;
const AXIS_FONT = 25;
const AXIS_ROOM = 2.24; // The room for an axis, as a multiple of its font's height.
const LEAST_PIXELS = 10; // The least height of an axis label, however small the cells are.
const WINDOW_EDGE = 2; // How near the window's edge the focus may come, in cells.

function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function drawMark(mark) {
  const [name, degrees = 0] = mark.split("@");
  return svg("g", { class: name }, svg("use", { href: `#${name}`, transform: `rotate(${degrees})` }));
}

class Boards {
  constructor(record, timeline, container) {
    this.record = record;
    this.container = container;
    this.timeline = timeline;
    this.corner = [0, 0];
    this.views = record.boards.map((board) => {
      const [ground, overlay] = [svg("g"), svg("g", { class: "overlay" })];
      const canvas = svg("svg", { role: "img", "aria-label": board.title }, ground, overlay);
      const caption = html("figcaption");
      const figure = html("figure", caption, canvas);
      figure.id = board.name;
      container.append(figure);
      return { ...board, figure, caption, canvas, ground, overlay, drawn: new Map() };
    });
    this.main = this.views.at(-1); // The board whose cells have notes.
  }

  // Show at most `span` cells each way, around the `focus`.
  draw(span, selection, focus) {
    this.extent = this.record.size.map((cells) => Math.min(cells, span));
    this.corner = this.corner.map((first, axis) => {
      const [extent, place] = [this.extent[axis], focus[axis]];
      const edge = Math.min(WINDOW_EDGE, Math.floor(extent / 3));
      const isInside = place >= first + edge && place < first + extent - edge;
      const wanted = isInside ? first : place - Math.floor(extent / 2);
      return Math.max(0, Math.min(this.record.size[axis] - extent, wanted));
    });
    const [columns, rows] = this.extent;
    this.container.classList.toggle("wide", columns > 1.7 * rows && innerHeight > 540);
    const isWhole = String(this.extent) === String(this.record.size);
    const shown = this.views.filter(({ figure }) => !figure.hidden);
    for (const view of shown) view.caption.textContent = view.title + (isWhole ? "" : ", in part");
    for (const view of shown) view.font = this.axisFont(view);
    for (const view of shown) {
      this.drawGround(view);
      view.overlay.replaceChildren(...this.axes(view), this.clipped(this.pieces(view, selection)));
    }
  }

  // Return the font size of the axis labels, in the board's units.
  axisFont({ figure, caption }) {
    const [, , width, height] = this.box;
    const free = [figure.clientWidth, figure.clientHeight - caption.clientHeight];
    const [across, down] = free.map((pixels) => Math.max(1, pixels - AXIS_ROOM * LEAST_PIXELS));
    return Math.max(AXIS_FONT, Math.ceil(LEAST_PIXELS * Math.max(width / across, height / down)));
  }

  // The left, top, width and height of the visible part of a board, without its axes.
  get box() {
    const { pitch, drop, reach } = this.record.lattice;
    const [[column, row], [columns, rows]] = [this.corner, this.extent];
    const width = (columns - 1) * pitch + 2 * reach;
    return [column * pitch - reach, (row - 0.5) * CELL, width, rows * CELL + drop];
  }

  centre([column, row]) {
    const { pitch, drop } = this.record.lattice;
    return [column * pitch, row * CELL + (column % 2) * drop];
  }

  shows(spot) {
    return spot.every((place, axis) => this.visible(axis).includes(place));
  }

  visible(axis) {
    return Array.from({ length: this.extent[axis] }, (_, index) => this.corner[axis] + index);
  }

  drawGround(view) {
    const [left, top, width, height] = this.box;
    const room = AXIS_ROOM * view.font;
    const frame = [left - room, top - room, width + room, height + room];
    view.canvas.setAttribute("viewBox", frame.join(" "));
    const stale = view.drawn;
    view.drawn = new Map();
    for (const column of this.visible(0)) {
      for (const row of this.visible(1)) {
        const [spot, key] = [[column, row], `${column},${row}`];
        const tile = this.timeline.tile(view.name, spot) ?? null;
        let entry = stale.get(key);
        if (entry?.tile === tile) {
          stale.delete(key);
        } else {
          entry = { tile, element: this.drawTile(spot, tile ?? { marks: view.blank }) };
          entry.element.dataset.spot = key;
          view.ground.append(entry.element);
        }
        view.drawn.set(key, entry);
      }
    }
    for (const { element } of stale.values()) element.remove();
  }

  drawTile(spot, { marks, label = "", tint = 0 }) {
    const transform = `translate(${this.centre(spot)})`;
    const attributes = { class: `tint-${tint}`, "data-marks": marks, transform };
    const labels = label ? [svg("text", { class: "label", dy: ".35em" }, label)] : [];
    return svg("g", attributes, ...marks.split(" ").map(drawMark), ...labels);
  }

  axes(view) {
    const { across, down, columns, rows } = this.timeline.axes(view.name);
    const [x, y] = this.box.map((edge) => edge - (AXIS_ROOM * view.font) / 2);
    const style = `font-size: ${view.font}px`;
    const label = (x, y, text) => svg("text", { class: "axis", x, y, dy: ".35em", style }, text);
    // Where the numbers would touch, only some are written.
    const spaced = (axis, numbers, heights) => {
      const every = Math.ceil((heights * view.font) / CELL);
      return this.visible(axis).filter((place) => numbers[place] % every === 0);
    };
    const widest = Math.max(...this.visible(0).map((column) => String(columns[column]).length));
    return [
      label(x, y, `${down[0]}\\${across[0]}`),
      ...spaced(0, columns, 0.3 + 0.6 * widest).map((at) => label(this.centre([at, 0])[0], y, columns[at])),
      ...spaced(1, rows, 1).map((row) => label(x, row * CELL, rows[row])),
    ];
  }

  pieces(view, selection) {
    const { timeline } = this;
    const { now, step } = timeline;
    const mark = (marks) => (spot) => this.drawTile(spot, { marks });
    const line = (kind, end) => {
      const points = timeline.route(end).map((spot) => this.centre(spot)).join(" ");
      return svg("polyline", { class: kind, points });
    };
    const pieces = [];
    if (view === this.main) {
      const witnesses = (selection && timeline.tile(view.name, selection)?.witnesses) ?? [];
      pieces.push(line("trail", Math.max(0, step - this.record.routeSteps)));
      pieces.push(line("plan", now.planEnd));
      pieces.push(...now.inView.map(mark("in-view")), ...witnesses.map(mark("witness")));
    }
    if (selection) pieces.push(mark(this.record.outline)(selection));
    return [...pieces, mark(now.player)(now.spot)];
  }

  clipped(pieces) {
    const [x, y, width, height] = this.box;
    return svg("svg", { x, y, width, height, viewBox: this.box.join(" ") }, ...pieces);
  }
}

