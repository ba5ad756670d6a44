#!/usr/bin/env node
// Gives each task to a model, or to a client that knows the calls, and counts the right results.
// A conversation ends after `MAX_CALLS`, or once there is a patch for each step. The last is judged.
//
//   run.mjs --scripted
//   llama-server -m MODEL.gguf -c 8192 --jinja --chat-template-file benches/agent/tools.jinja &
//   run.mjs --url http://127.0.0.1:8080/v1      # or any OpenAI-compatible endpoint
import { parseArgs } from 'node:util';
import { TRANSPORTS } from '../../tests/sdk/session.mjs';
import { judge, setUp } from './judge.mjs';
import { PRACTICE, TASKS } from './tasks.mjs';

const MAX_CALLS = 3;
const MAX_REPLY_BYTES = 2048;

const { values } = parseArgs({
  options: {
    url: { type: 'string' },
    model: { type: 'string', default: 'default' },
    scripted: { type: 'boolean' },
    practice: { type: 'boolean' },
    verbose: { type: 'boolean' },
  },
});
if (Boolean(values.url) === Boolean(values.scripted)) {
  console.error('usage: benches/agent/run.mjs (--scripted | --url http://HOST/v1 [--model NAME]) [--practice] [--verbose]');
  console.error('OPENAI_API_KEY is sent if it is set.');
  process.exit(2);
}

/** One conversation with the server, which remembers the patches that it made. */
class Conversation {
  calls = 0;
  /** @type {string[]} */
  patches = [];

  /** @param {import('@modelcontextprotocol/sdk/client/index.js').Client} client */
  constructor(client) {
    this.client = client;
  }

  /**
   * @param {string} name
   * @param {object} input
   * @returns {Promise<string>}
   */
  async call(name, input) {
    this.calls += 1;
    const { content: [{ text }] } = await this.client.callTool({ name, arguments: input }, undefined, { timeout: 300_000 });
    if (Buffer.byteLength(text) > MAX_REPLY_BYTES) throw new Error(`The reply to ${name} is too long: ${text}`);
    if (values.verbose) console.log(`  > ${name} ${JSON.stringify(input)}\n${text.replace(/^/gm, '    ')}`);
    this.patches.push(...(text.match(/(?<=Made )patch-[0-9a-f]{12}/) ?? []));
    return text;
  }
}

/**
 * @param {import('./tasks.mjs').Task} task
 * @param {Conversation} conversation
 */
async function followScript({ calls }, conversation) {
  for (const [name, input] of calls) {
    const earlier = conversation.patches.at(-1);
    const [job] = (await conversation.call(name, { ...input, on_patch: earlier })).match(/job-[0-9a-f]+/) ?? [];
    while (job && conversation.patches.at(-1) === earlier && conversation.calls < MAX_CALLS) await conversation.call('job_status', { id: job });
  }
}

/**
 * @param {import('./tasks.mjs').Task} task
 * @param {Conversation} conversation
 */
async function askModel({ prompt, calls }, conversation) {
  const { client } = conversation;
  const tools = (await client.listTools()).tools.map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: inputSchema },
  }));
  const messages = [{ role: 'system', content: client.getInstructions() }, { role: 'user', content: prompt }];
  while (conversation.calls < MAX_CALLS && conversation.patches.length < calls.length) {
    const key = process.env.OPENAI_API_KEY;
    const response = await fetch(`${values.url}/chat/completions`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', ...(key && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model: values.model, messages, tools, temperature: 0, max_tokens: 100, parallel_tool_calls: false }),
    });
    if (!response.ok) throw new Error(`The model's server answered ${response.status}: ${await response.text()}`);
    const [{ message }] = (await response.json()).choices;
    if (values.verbose && message.content) console.log(`  says ${JSON.stringify(message.content)}`);
    const [call] = message.tool_calls ?? [];
    if (!call) return;
    // regraft takes arguments as JSON text too, and says what is wrong with that.
    const content = await conversation.call(call.function.name, { arguments: call.function.arguments });
    messages.push({ ...message, tool_calls: [call] }, { role: 'tool', tool_call_id: call.id, content });
  }
}

const tasks = values.practice ? PRACTICE : TASKS;
let score = 0;
for (const task of tasks) {
  const [project, cleanUps] = [setUp(task), []];
  const conversation = new Conversation(await TRANSPORTS.stdio({ after: (it) => cleanUps.push(it) }, project));
  try {
    await (values.scripted ? followScript : askModel)(task, conversation);
  } finally {
    await Promise.all(cleanUps.map((it) => it()));
  }
  const fault = judge(task, project, conversation.patches.at(-1));
  if (!fault) score += 1;
  console.log(`${fault ? 'wrong' : 'right'}, calls: ${conversation.calls}. ${task.prompt}${fault ? ` (${fault})` : ''}`);
}
console.log(`${score} of ${tasks.length}`);
process.exitCode = values.scripted && score < tasks.length ? 1 : 0;
