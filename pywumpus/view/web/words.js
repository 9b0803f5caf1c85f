// The words beside the boards, the legend, and the marks on the slider.

const byId = (id) => document.getElementById(id);

function say(texts) {
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
}

function withData(element, data) {
  Object.assign(element.dataset, data);
  return element;
}

class Words {
  constructor(record, timeline, boards) {
    Object.assign(this, { record, timeline, boards });
    const legend = { ...record.legend, trail: "recent route" };
    if (timeline.tiles.some((tile) => tile?.witnesses?.length)) legend.witness = "evidence";
    for (const [mark, meaning] of Object.entries(legend)) {
      const sample = svg("svg", { class: "tint-0", viewBox: "-56 -56 112 112" }, drawMark(mark));
      byId("legend").append(html("li", sample, meaning));
    }
    const costly = (record.regret?.costly ?? []).map(([step, text]) => ({ step, text }));
    for (const { step, text } of costly) {
      byId("mistakes").append(html("li", withData(html("button", text), { step })));
    }
    this.events = [...timeline.events(), ...costly].sort((a, b) => a.step - b.step);
    for (const { step, text, isRoutine } of this.events) {
      const tick = withData(html("i"), { step });
      tick.title = `Step ${step}. ${text}`;
      tick.className = isRoutine ? "routine" : "";
      tick.style.left = `${(100 * step) / timeline.last}%`;
      byId("ticks").append(tick);
    }
    byId("regret").hidden = !record.regret;
    say({
      "regret-summary": record.regret?.summary ?? "",
      player: record.player,
      "score-name": record.scoreName,
    });
  }

  tellStep() {
    const { record } = this;
    const { now, step, last, snapshots } = this.timeline;
    say({
      step: `Step ${step} of ${last}`,
      score: now.score,
      action: now.action,
      cost: record.regret?.steps[step] ?? "",
      percept: now.percept,
      facts: now.facts,
      next: snapshots[step + 1]?.action ?? "",
      reason: snapshots[now.planStart].reason,
      event: step === last ? `${now.event} ${record.ending}`.trim() : now.event,
      remark: now.remark,
      caveat: now.caveat,
    });
  }

  tellCell(selection) {
    const { boards } = this;
    const hasSecrets = boards.views.length > 1;
    const note = (selection && this.timeline.tile(boards.main.name, selection)) ?? {};
    const nothing = hasSecrets ? "The agent's map does not reach this cell." : "An empty cell.";
    const invitation = hasSecrets ? "See what the agent knows of it, and why." : "See what it holds.";
    say({
      cell: selection ? `Cell ${this.nameOf(selection)}` : "Select a cell",
      summary: selection ? (note.summary ?? nothing) : invitation,
    });
    byId("note").classList.toggle("open", Boolean(selection));
    for (const id of ["observations", "rules"]) {
      byId(id).replaceChildren(...(note[id] ?? []).map((text) => html("li", text)));
    }
    const cited = selection ? [selection, ...(note.witnesses ?? [])] : [];
    const away = new Map(cited.filter((spot) => !boards.shows(spot)).map((spot) => [String(spot), spot]));
    const ways = [...away].map(([look, spot]) => withData(html("button", `Go to ${this.nameOf(spot)}`), { look }));
    byId("away").replaceChildren(...ways);
  }

  nameOf([column, row]) {
    const { across, columns, rows } = this.timeline.axes(this.boards.main.name);
    const numbers = [columns[column], rows[row]];
    return `(${across === "x" ? numbers : numbers.reverse()})`;
  }
}

