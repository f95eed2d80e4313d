// Who plays which side, and the score.

import { $, html, write } from "../dom.js";
import { token } from "../views/pieces.js";
import { counted, duration, shortLabel } from "../words.js";

export function buildSeats(session, { agents, sides, start }) {
  const { record } = session;
  const select = $("#opponent");
  select.append(...agents.map(({ label }) => html("option", {}, label)), html("option", {}, "A friend"));
  select.onchange = () => session.seat(agents[select.selectedIndex]?.label ?? null, record.side);
  sides.forEach((name, side) => {
    const radio = html("input", { type: "radio", name: "side", value: side });
    radio.onchange = () => session.seat(record.opponent, side);
    const order = side === start.player ? "first" : "second";
    const aside = start.view !== "plain" && html("small", {}, order);
    $("#sides").append(html("label", {}, radio, token(side), name, aside));
    $(`#player-${side}`).append(token(side), html("div", {}, html("b"), html("small")));
  });
}

export function showSeats({ record }, { agents }) {
  const agent = agents.find(({ label }) => label === record.opponent);
  $("#opponent").selectedIndex = agent ? agents.indexOf(agent) : agents.length;
  write($("#spec"), agent && agent.spec !== shortLabel(agent.label) ? agent.spec : "");
  $("#sides").hidden = $("#side-label").hidden = !agent;
  $(`#sides input[value="${record.side}"]`).checked = true;

  const { over, winner, player } = record.scene;
  for (const side of [0, 1]) {
    const chip = $(`#player-${side}`);
    chip.classList.toggle("lit", side === (over ? winner : player));
    write(chip.querySelector("b"), record.name(side));
    write(chip.querySelector("small"), lastThought(record, side));
  }
  const [first, second, draws] = record.score;
  write($("#score"), `${first} – ${second}`);
  write($("#draws"), draws ? counted(draws, "draw") : "");
}

function lastThought(record, side) {
  const byAgent = (step, index) => step.reply && index <= record.cursor && record.sideOf(index) === side;
  const reply = record.isAgent(side) && record.steps.findLast(byAgent)?.reply;
  return reply ? `took ${duration(reply.ms)}` : "";
}
