// The line above the board, and the count towards the move cap.

import { $, write } from "../dom.js";
import { duration } from "../words.js";

let stopwatch = null;

export function showStatus(session, { cap }) {
  const { record, phase } = session;
  const warning = ["person", "moving"].includes(phase) && threatWarning(record);
  write($("#status"), warning || headline(session));
  $(".status").classList.toggle("warning", Boolean(warning));
  runStopwatch(session.awaitsAgent ? record.steps.at(-1) : null);

  $("#clock").hidden = cap === null;
  if (cap === null) return;
  const played = record.number(record.cursor);
  Object.assign($("#clock progress"), { max: cap, value: played });
  write($("#count"), `${played} of ${cap} moves`);
}

function headline({ record, phase, trouble }) {
  const { scene, steps, cursor } = record;
  const name = record.name(scene.player);
  if (scene.over) return result(record);
  if (!record.atEnd) {
    return `Move ${record.number(cursor + 1)}: ${record.mover(cursor + 1)} played ${steps[cursor + 1].move}`;
  }
  if (phase === "starting") return `${name} is getting ready (slow only the first time)…`;
  if (phase === "thinking") return `${name} is thinking…`;
  if (phase === "stuck") return trouble.title;
  const again = cursor > 0 && record.sideOf(cursor) === scene.player ? " again" : "";
  const played = steps[cursor].reply ? `${record.mover(cursor)} played ${steps[cursor].move}. ` : "";
  return played + (record.opponent === null ? `${name} to move${again}` : `Your move${again}`);
}

function result(record) {
  const { winner, pliesLeft } = record.scene;
  if (winner === null) return pliesLeft === 0 ? "A draw: the moves have run out" : "A draw";
  return record.opponent === null || record.isAgent(winner) ? `${record.name(winner)} wins` : "You win!";
}

function threatWarning(record) {
  const { threats = [], player } = record.scene;
  if (!threats.length || !record.atEnd) return "";
  return `${record.name(1 - player)} has three in a line, open at ${threats.map(({ move }) => move).join(" and ")}`;
}

/** Counts while an agent thinks about the position after `step`, once that takes long enough to notice. */
function runStopwatch(step) {
  if (stopwatch?.step === step) return;
  clearInterval(stopwatch?.timer);
  write($("#stopwatch"), "");
  const began = performance.now();
  const tick = () => performance.now() - began > 1000 && write($("#stopwatch"), duration(performance.now() - began));
  stopwatch = step && { step, timer: setInterval(tick, 100) };
}
