// The cards that come and go: the oracle's values, the review of a game, and trouble.

import { $, write } from "../dom.js";
import { bestMoves } from "../oracle.js";
import { counted, either, longVerdict, lower } from "../words.js";

const LEGEND = "W wins, D draws, L loses, for the side that plays the move. A number counts the plies to the end.";
const FIRST_ANSWER_NOTE = "The first answer can take a while, if the oracle must compile or explore. You can play meanwhile.";

const WAYS_OUT = "If it hangs, you can fix its file and try again, undo, or pick another opponent.";
const LONG_WAITS = {
  "loading-slowly": {
    title: "Still starting",
    detail: `The bot is still loading. If it finishes, the game goes on. ${WAYS_OUT}`,
  },
  late: {
    title: "Still waiting",
    detail:
      "A bot's new process first makes one untimed move, to warm up, and its deadline runs only from there. If it " +
      `answers, the game goes on. ${WAYS_OUT}`,
  },
};

// On a small screen the side panels start below the fold, so the card goes under the status line.
const smallScreen = matchMedia("(max-width: 760px), (max-height: 520px)");
function placeTrouble() {
  if (smallScreen.matches) $(".headline").after($("#trouble"));
  else $(".analysis").prepend($("#trouble"));
}
smallScreen.onchange = placeTrouble;
placeTrouble();

export function showTrouble(session) {
  const trouble = LONG_WAITS[session.phase] ?? session.trouble;
  $("#trouble").hidden = !trouble;
  write($("#trouble h2"), trouble?.title ?? "");
  write($("#trouble pre"), trouble?.detail ?? "");
}

export function showValues({ record, oracle, awaitsAgent }) {
  const { scene } = record;
  $("#oracle").hidden = !record.overlay || scene.over;
  const solution = awaitsAgent ? undefined : oracle.solution(scene);
  const waiting = awaitsAgent ? `Waiting for ${record.name(scene.player)}…` : "Solving…";
  write($("#oracle p"), solution ? verdict(record, solution) : waiting);
  write($("#oracle .note"), oracle.hasAnswered ? (solution?.unavailable ?? legend(solution)) : FIRST_ANSWER_NOTE);
}

function verdict(record, solution) {
  if (solution.unavailable) return "There is no oracle here, so every value is unknown.";
  if (solution.value === "unknown") return "The value of this position is unknown.";
  const best = solution.value === "loss" ? "" : ` Best: ${either(bestMoves(solution))}.`;
  return `A ${longVerdict(solution)} for ${lower(record.name(record.scene.player))}.${best}`;
}

function legend(solution) {
  const open = [...(solution?.moves.values() ?? [])].some(({ value }) => value === "unknown");
  return open ? `${LEGEND} ? is unknown: a larger --budget may prove it. ${solution.hint}` : LEGEND;
}

export function showReview({ record, oracle, reviewed }) {
  $("#review").hidden = !record.finished;
  if (!record.finished) return;
  const point = oracle.turningPoint(record.steps);
  // Once the last mistake is proved, what the oracle finds before it changes nothing.
  const settled = reviewed || (point.exact && point.sure);
  $("#review").setAttribute("aria-busy", !reviewed);
  $("#review button").hidden = !(settled && point.exact);
  write($("#review p"), settled ? review(record, oracle, point) : "The oracle is going through the game…");
}

function review(record, oracle, point) {
  if (oracle.unavailable) return `There is no oracle to review this game. ${oracle.unavailable}`;
  if (point.exact) return mistake(record, oracle, point);
  const { after, since, slip, sure } = point;
  if (slip) {
    const span = `between moves ${record.number(after + 1)} and ${record.number(since)}`;
    return `${record.lastMover(slip.side)} ${turned(slip)} ${span}. The oracle could not prove which move did it.`;
  }
  const { winner } = record.steps.at(-1).scene;
  const result = winner === null ? "a draw" : `a win for ${lower(record.lastMover(winner))}`;
  if (since === 0) return `No mistake ${sure ? "was made" : "was proved"}: it was ${result} from the first position.`;
  const earlier = counted(since, "position");
  return `It was ${result} after move ${record.number(since)}. The oracle could not prove the ${earlier} before that.`;
}

function mistake(record, oracle, { after, since, slip, sure }) {
  const solution = oracle.solution(record.steps[after].scene);
  const best = solution ? bestMoves(solution) : [];
  const better = best.length ? ` Playing ${either(best)} would have kept the ${slip.from}.` : "";
  const doubt = sure ? "" : " Some later positions are not proved.";
  const deed = `${lower(record.mover(since))} played ${record.steps[since].move}, and ${turned(slip)}`;
  return `Move ${record.number(since)} threw it away: ${deed}.${better}${doubt}`;
}

const turned = ({ from, to }) => `turned a ${from} into a ${to}`;
