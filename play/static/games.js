// Games off the board: their results, and the file that they are saved in, which `plymark review` reads.
//
// A game has its `opening` as text, and its `moves` as the record's steps without their scenes. Once it has been on
// the board it also has whether it is `over`, its `winner`, and the `view` that it was left with.

const MAX_GAMES = 1000;
const MAX_BYTES = 2_000_000;
const RESULTS = ["first", "second", "draw"];

/** Whether it holds anything but an agent's opening moves. */
export const isWorthKeeping = ({ moves }) => moves.some(({ reply, given }) => given || !reply);

/**
 * The `opponent`, the `winner`, and against an agent the `person`'s side. Null unless the game counts towards the
 * score: it was played here to its first ending, and each side by one player.
 */
export function scoreOf({ moves, over, winner, retry }) {
  const own = moves.find(({ reply }) => !reply);
  if (!over || retry || !own) return null;
  const { opponent } = own;
  const person = opponent === null ? null : own.side;
  const inSeat = (step) => person === null || (step.side === person) === !step.reply;
  const fair = moves.every((step) => !step.given && step.opponent === opponent && inSeat(step));
  return fair ? { opponent, winner, person } : null;
}

/** A game as a line of the file. `first` is the side that moves at the game's start, whatever the opening. */
export function saved({ opening, moves, over, winner, told, view }, { title, start, sides }) {
  function name(side) {
    const names = new Set(moves.filter((step) => step.side === side).map(({ by }) => by));
    const waiting = view?.opponent && !moves[0].given && (side === view.side ? "You" : view.opponent);
    return [...names].join(" + ") || told.names?.[side] || waiting || sides[side];
  }
  const ending = winner === null ? "draw" : RESULTS[winner ^ start.player];
  return {
    rules: title,
    first: name(start.player),
    second: name(1 - start.player),
    ...(opening === start.text ? {} : { opening }),
    moves: moves.map(({ move }) => move),
    result: over ? ending : (told.result ?? null),
  };
}

export const writeGames = (games, setup) => games.map((game) => `${JSON.stringify(saved(game, setup))}\n`).join("");

/** A file's `games`, and its `faults`, each named by its line. The session checks the moves. */
export async function readGames(file, setup) {
  const refused = (cause) => ({ games: [], faults: [`${file.name} ${cause}.`] });
  if (file.size > MAX_BYTES) return refused(`is larger than ${MAX_BYTES / 1e6} MB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  // PowerShell saves UTF-16.
  const text = new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
  const [games, faults, otherRules] = [[], [], []];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (!line.trim()) return;
    const source = `${file.name}, line ${index + 1}`;
    const game = readGame(line, source, setup);
    if (!game) faults.push(`${source}: not a JSON object with a list of moves.`);
    else if (game.rules === setup.title) games.push(game);
    else otherRules.push({ source, rules: game.rules });
  });
  if (games.length > MAX_GAMES) return refused(`has more than ${MAX_GAMES.toLocaleString("en")} games`);
  const mismatch = ({ rules }) => `${rules}, not ${setup.title}`;
  if (!games.length && otherRules.length) return refused(`holds games of ${mismatch(otherRules[0])}`);
  faults.push(...otherRules.map((game) => `${game.source}: a game of ${mismatch(game)}.`));
  if (!games.length) return refused("holds no game. The page opens JSON Lines, as it saves them: an object a line");
  return { games, faults };
}

function readGame(line, source, { title, start }) {
  let fields;
  try {
    fields = Object.entries(JSON.parse(line)).map(([key, value]) => [key.trim().toLowerCase(), value]);
  } catch {
    return null;
  }
  const { rules, first, second, opening, moves, result } = Object.fromEntries(fields);
  const isMove = (move) => ["string", "number"].includes(typeof move);
  if (!Array.isArray(moves) || !moves.length || !moves.every(isMove)) return null;
  const names = [first, second].map((name) => String(name ?? "") || null);
  if (start.player) names.reverse();
  return {
    rules: String(rules ?? title),
    opening: String(opening || start.text),
    moves: moves.map((move) => ({ move: String(move), given: true })),
    told: { names, source, result: RESULTS.find((each) => each === String(result).toLowerCase()) },
  };
}
