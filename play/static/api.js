// Questions to the Python side, which has all the rules and agents.

/** Asks until the answer is ready. `waiting` hears of each answer that is still pending. */
export async function ask(question, body, signal, waiting) {
  for (;;) {
    const answer = await post(question, body, signal);
    signal?.throwIfAborted();
    if (!answer.pending) return answer;
    waiting?.(answer);
  }
}

async function post(question, body, signal) {
  let response, answer;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`api/${question}`, { method: "POST", headers, body: JSON.stringify(body), signal });
    answer = await response.json();
  } catch {
    throw new Error("The server does not answer. Is plymark play still running?");
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Runs one task at a time. Beginning another abandons the last, and whatever that then throws. */
export class Errand {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  async run(task, failed) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) failed(error);
    }
  }
}
