// A scripted stand-in for a model, behind the OpenAI chat completions API.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * `script` is a generator function that is given the first request. It yields `[tool, arguments]`,
 * is resumed with the text of that call's result, and its return value is kept as `outcome`.
 * What it throws is kept as `failure`, since an agent's host reports success either way.
 */
export async function startModel(t, script) {
  const model = {};
  let turn;
  const nextMove = (request) => {
    turn ??= script(request);
    try {
      const { done, value } = turn.next(textOf(request.messages.findLast(({ role }) => role === 'tool')));
      if (!done) return toolCall(value, request.messages.length);
      model.outcome ??= value;
    } catch (error) {
      model.failure = error;
    }
    return { delta: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' };
  };

  const server = http.createServer(async (request, response) => {
    const { delta, finish_reason } = nextMove(await json(request));
    const chunks = [{ delta }, { delta: {}, finish_reason }]
      .map((choice) => JSON.stringify({ object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end([...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return Object.assign(model, { baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
}

export function textOf({ content = '' } = {}) {
  return Array.isArray(content) ? content.map(({ text }) => text).join('') : content;
}

function toolCall([name, args], number) {
  const call = { index: 0, id: `call${number}`, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  return { delta: { role: 'assistant', tool_calls: [call] }, finish_reason: 'tool_calls' };
}
