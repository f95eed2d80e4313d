"""A language model that plays any built-in game through an OpenAI-compatible endpoint.

It needs `pip install openai`. docs/services.md shows how to run it.
"""

import re

import openai

# For each game's class of positions: the form of a move, and the rules.
GAMES = {
    "ConnectFour": (
        r"\d",
        "Connect Four. A move is a column, from 1 on the left to 7. Your disc falls to the lowest empty cell "
        "of that column. Four in a line wins: across, up or diagonal. A full board is a draw.",
    ),
    "Qubic": (
        r"\d{3}",
        "Qubic, in a 4x4x4 cube. A move is three digits from 1 to 4, the layer, row and column of an empty "
        "cell, such as 234. Four in any straight line wins, also through the layers. A full cube is a draw.",
    ),
    "ShiftThree": (
        r"[dlr]\d",
        "Shift Three, on an upright 3x3 grid. The moves d1, d2 and d3 drop a disc into a column. l1, l2 and "
        "l3 shift a row one place left, and r1, r2 and r3 shift it right. A disc pushed over the edge is "
        "gone, and the rest fall. A row may never be more than one place from where it began. Three in a "
        "line wins for that side, whoever moved. A shift that makes lines for both sides loses. A full board "
        "is a draw, and so is a game of 60 moves.",
    ),
}
ANSWER_FORM = 'Which one do you play? If you explain, end with "Final answer:" and that move.'


class Model:
    def __init__(self, base_url, model, api_key="none", **settings):
        """`settings`, such as `max_tokens` or `temperature`, go into each request."""
        # Plymark has the deadline, and tries again when the service is down.
        self.client = openai.AsyncOpenAI(base_url=base_url, api_key=api_key, timeout=None, max_retries=0)
        self.settings = {"model": model, **settings}
        self.interrupted = {}

    async def choose(self, position):
        form, rules = GAMES[type(position).__name__]
        legal = f"The legal moves are {', '.join(position.moves())}. {ANSWER_FORM}"
        question = f"We play {rules}\n\n{draw(position)}\n\nYou are {'xo'[position.player]}. {legal}"
        messages, tokens = self.interrupted.pop(position, ([{"role": "user", "content": question}], 0))
        while True:
            try:
                reply = await self.client.chat.completions.create(messages=messages, **self.settings)
            except openai.BadRequestError:
                raise
            except openai.APIError as error:  # An outage, a rate limit or a wrong key is no move.
                self.interrupted[position] = messages, tokens
                raise ConnectionError(str(error)) from None
            text = reply.choices[0].message.content or ""
            tokens += reply.usage.total_tokens if reply.usage else 0
            messages.append({"role": "assistant", "content": text})
            move, requests = find_move(text, form), len(messages) // 2
            if move in position.moves() or requests == 2:
                transcript = "\n\n".join(message["content"] for message in messages[1:])
                return {"move": move, "transcript": transcript, "tokens": tokens, "requests": requests}
            fault = f"{move} is not a legal move." if move else "I found no move in that."
            messages.append({"role": "user", "content": f"{fault} {legal}"})


def find_move(text, form):
    """Return the final answer, or else the last move that it says it plays, or else the last move named."""
    text = re.sub(rf"\b{form}(, (or |and )?{form})+\b", "", text.lower())  # A list of moves is no choice.
    for lead in (r"final answer[^.\n]*?\s*?", r"\b(?:answer|move|play|choose)\b[^.\n]*?", ""):
        if moves := re.findall(rf"{lead}\b({form})\b", text):
            return moves[-1]
    return ""


def draw(position):
    """Return the board as text, with its rows and columns numbered as the moves number them."""
    board = position.board
    if board.ndim == 3:
        return "\n\n".join(f"Layer {at}\n{grid(layer, '1234')}" for at, layer in enumerate(board, 1))
    if not hasattr(position, "offsets"):
        return grid(board, " " * len(board))
    places = [("where it began", "shifted right", "shifted left")[offset] for offset in position.offsets]
    rows = ", ".join(f"row {number} is {place}" for number, place in zip("321", places, strict=True))
    return f"{grid(board, '321')}\nNow {rows}."


def grid(rows, numbers):
    lines = [[number, *(".xo"[cell] for cell in row)] for number, row in zip(numbers, rows, strict=True)]
    columns = [" ", *map(str, range(1, len(rows[0]) + 1))]
    return "\n".join(" ".join(line) for line in [columns, *lines])
