// A scripted server proves the wiring of each adapter. It says nothing of the quality of a review.
import { once } from "node:events";
import { discardedTurn, REFUSED } from "../../src/models/model.ts";
import { protocolAt } from "./model-protocols.ts";
import { startSignInServer } from "./model-sign-in.ts";
import { listen, sendJson } from "./server.ts";

export const KEY = "sk-test-0123456789";
export const PROVIDERS = ["anthropic", "openai", "compatible"];
export const CLOUDS = ["bedrock", "vertex", "azure"];

export const call = (name, input) => ({ calls: [{ name, input }] });
export const submit = (...findings) => call("submit_review", { findings });

const openingOf = ({ history }) => JSON.stringify(history.find(({ role }) => role === "user"));

/** Triage's answer. `answer` gives what differs from upholding a finding as it is, or nothing to leave it out. */
export const weigh = (answer) => (request) => {
  const asked = [
    ...openingOf(request).matchAll(
      /Finding (\w{6}), (?:a (\w+) )?on line \d+ of (?:the plan|\S+): (.*?)\\n/g,
    ),
  ];
  const findings = asked.map(([, id, severity = "BLOCKER", title]) => ({ id, severity, title }));
  const [, firstLine] = /\\n\d+\| ((?:[^\\]|\\[^n]){12,})\\n/.exec(openingOf(request));
  const usual = {
    ...{ holds: "yes", reach: "ordinary", harm: "broken", caught: "users", why: "So it is." },
    evidence: [{ kind: "plan", text: JSON.parse(`"${firstLine}"`) }],
  };
  const rulings = findings.flatMap((finding) => {
    const own = answer(finding, findings);
    return own ? { ...usual, id: finding.id, severity: finding.severity, ...own } : [];
  });
  return call("submit_rulings", { rulings });
};

const RULINGS = {
  accept: {},
  "lower-to-major": { severity: "MAJOR" },
  "lower-to-minor": { severity: "MINOR" },
  reject: { holds: "no" },
};
/** Rules so on each BLOCKER, and upholds each MAJOR. */
export const rule = (ruling, why, ...evidence) =>
  weigh(({ severity }) => (severity === "BLOCKER" ? { ...RULINGS[ruling], why, evidence } : {}));

/** A critic's script that says nothing of the steps gets an account of each. */
function withAccount({ name, input }, request) {
  if (request.role !== "critic" || name !== "submit_review" || !input?.findings || input.steps)
    return { name, input };
  const rows = [
    ...openingOf(request).matchAll(/- id \\"(.*?)\\", line \d+.*?(?:examples at ([\d, ]+))?\\n/g),
  ];
  const steps = rows.map(([, id, lines]) => ({
    id,
    blocks: (lines?.split(", ") ?? []).map((line) => ({ line: Number(line), outcome: "It works." })),
  }));
  return { name, input: { ...input, steps } };
}

export const stepsAskedIn = ({ history }) =>
  [...JSON.stringify(history).matchAll(/- id \\"(.*?)\\", lines/g)].map(([, id]) => id);

/** Rules on each step that the verifier is asked about. A step with no ruling in `byId` is unverifiable. */
export const judge =
  (byId = {}, ...findings) =>
  (request) =>
    call("submit_verification", {
      steps: stepsAskedIn(request).map((id) => ({
        id,
        status: "unverifiable",
        reason: "So it is.",
        ...byId[id],
      })),
      findings,
    });

const OPENINGS = {
  critic: "You review",
  "red-team": "You are the red team",
  simplifier: "You read",
  explorer: "You map",
  refuter: "Reviewers were told",
  rechecker: "An earlier review",
  verifier: "You verify",
  lead: "You lead",
  planner: "You write",
  baseline: "You are an adversarial",
  doctor: "This is a test",
  "code red-team": "You attack",
  "code simplifier": "You look through",
  "code refuter": "Reviewers compared",
  "code rechecker": "Findings on a change",
  "plan-to-code rechecker": "The review of a plan",
};
const KEYWORDS = ["type", "description", "enum", "items", "properties", "required", "additionalProperties"];

/** The strictest reading of what the vendors accept. */
function objectionToSchema(schema) {
  const keyword = Object.keys(schema).find((key) => !KEYWORDS.includes(key));
  if (keyword) return `unsupported schema keyword: ${keyword}`;
  if (schema.items) return objectionToSchema(schema.items);
  if (schema.type !== "object") return undefined;
  if (
    schema.additionalProperties !== false ||
    String(schema.required) !== String(Object.keys(schema.properties))
  )
    return "a strict schema must require every property and allow no other";
  return Object.values(schema.properties).map(objectionToSchema).find(Boolean);
}

/** A reply's reasoning is bound to the request that it answered, and must come back with its calls. */
function objectionToHistory(request, requests) {
  const text = JSON.stringify(request.history);
  const numbers = (pattern) => [...text.matchAll(pattern)].map(([, number]) => Number(number));
  const signed = numbers(/"state-(\d+)"/g);
  if (numbers(/"call_(\d+)_/g).some((number) => !signed.includes(number)))
    return "a reasoning block was removed";
  const bound = ({ system, body, history }, length) =>
    JSON.stringify([system, body.tools, history.slice(0, length)]);
  const isAltered = (earlier) => bound(earlier) !== bound(request, earlier.history.length);
  return signed.some((number) => isAltered(requests[number - 1])) ? "the history was altered" : undefined;
}

function objectionTo(request, protocol, requests) {
  const unknown = Object.keys(request.body).find((key) => !protocol.parameters.includes(key));
  if (unknown) return `unsupported parameter: ${unknown}`;
  const [asked, answered] = protocol.ids(request.history);
  if (asked.join() !== answered.join()) return "tool calls and results do not pair up";
  if (request.history.some(({ role, content }) => role === "user" && content.length === 0))
    return "a message is empty";
  return (
    (protocol.objection?.(request.history) || undefined) ??
    protocol
      .tools(request.body)
      .map(({ schema }) => objectionToSchema(schema))
      .find(Boolean) ??
    objectionToHistory(request, requests)
  );
}

const roleOf = (system) => Object.keys(OPENINGS).find((role) => system.startsWith(OPENINGS[role]));

async function stepFor(request, scripts) {
  const byRole = {
    refuter: [weigh(() => ({}))],
    ...(Array.isArray(scripts) ? { critic: scripts } : scripts),
  };
  const script = byRole[request.role] ?? [{ status: 400, message: `no script for the ${request.role}` }];
  const turn = JSON.stringify(request.history).match(/"state-\d+"/g)?.length ?? 0;
  let step = script[turn] ?? script.at(-1);
  while (typeof step === "function") step = await step(request);
  return { ...step, calls: step.calls?.map((made) => withAccount(made, request)) };
}

const callsOf = ({ calls = [] }, number) =>
  calls.map(({ name, input }, index) => ({
    id: `call_${number}_${index}`,
    name,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));

/** The same scripts with no SDK and no server. `adapter` is passed to the run in their place. */
export function scriptedModel(scripts) {
  const requests = [];
  const adapter = (endpoint, system, tools) => {
    const messages = [];
    return async ({ results, text }, signal) => {
      const asked = messages.at(-1)?.calls ?? [];
      if (asked.map(({ id }) => id).join() !== results.map(({ callId }) => callId).join())
        throw new Error("400 tool calls and results do not pair up");
      if (results.length === 0 && !text) throw new Error("400 a message is empty");
      messages.push(...results.map((result) => ({ role: "tool", content: result.text })));
      if (text) messages.push({ role: "user", content: text });
      const history = [...messages];
      const body = { model: endpoint.model, system, tools, history };
      const request = {
        ...{ endpoint, body, system, history, raw: JSON.stringify(body), role: roleOf(system) },
        tools: tools.map(({ name }) => name),
        results: history.filter(({ role }) => role === "tool").map(({ content }) => content),
        last: JSON.stringify(history.slice(-2)),
      };
      const number = requests.push(request);
      const objection = tools.map(({ schema }) => objectionToSchema(schema)).find(Boolean);
      const step = objection ? { status: 400, message: objection } : await stepFor(request, scripts);
      if (step.hang && !signal.aborted) await once(signal, "abort");
      signal.throwIfAborted();
      if (step.status) throw new Error(`${step.status} ${step.message}`);
      const calls = callsOf(step, number).map(({ json, ...call }) => ({ ...call, arguments: json }));
      const tokens = { input: step.tokens ?? 100, cacheRead: 30, cacheWrite: 20, output: 10 };
      if (step.stop === "length") return discardedTurn(tokens);
      messages.push({ role: "assistant", content: step.text, calls, state: `state-${number}` });
      return { calls, tokens, failure: step.stop === "refusal" ? REFUSED : undefined };
    };
  };
  // Nothing is sent to this address.
  const url = "http://model.invalid";
  return { adapter, requests, url, setups: setupsFor(url, {}) };
}

/**
 * `scripts` has the steps of each role, or is the critic's alone. A conversation gets them in turn, and the last
 * for ever. A step is `{ calls, text, stop, tokens }`, an HTTP error `{ status, message, headers }`,
 * `{ hang: true }`, `{ drop: true }`, a whole reply `{ json }`, or a function of the request that gives one.
 */
export async function startModelServer(scripts) {
  const requests = [];
  const signIn = await startSignInServer();
  const url = await listen(async (incoming, bytes, response) => {
    const { url: path, headers } = incoming;
    if (path === "/v1/oauth/token") return signIn.handle(incoming, bytes, response);
    const { protocol, model } = protocolAt(path);
    const body = { model, ...JSON.parse(bytes) };
    const history = protocol.history(body);
    const system = protocol.system(body);
    const request = {
      path,
      headers,
      raw: String(bytes),
      body,
      system,
      history,
      role: roleOf(system),
      tools: protocol.tools(body).map(({ name }) => name),
      results: protocol.results(history),
      last: JSON.stringify(history.slice(-2)),
    };
    const objection = objectionTo(request, protocol, requests);
    const number = requests.push(request);
    const step = objection ? { status: 400, message: objection } : await stepFor(request, scripts);

    if (step.hang) return;
    if (step.drop) return incoming.socket.destroy();
    if (step.json) return sendJson(response, 200, step.json);
    if (step.status)
      return sendJson(
        response,
        step.status,
        { error: { type: "error", code: step.code, details: step.details, message: step.message } },
        step.headers,
      );
    const calls = callsOf(step, number);
    protocol.reply(response, { tokens: 100, ...step, calls, state: `state-${number}` }, body);
  });

  const env = { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1` };
  return {
    url,
    env,
    requests,
    signIn,
    setups: { ...setupsFor(url, env), ...cloudSetupsFor(url, env, signIn) },
  };
}

/** The flags and the variables that choose each provider. */
function setupsFor(url, env) {
  return {
    anthropic: { args: [], env: { ...env, ANTHROPIC_API_KEY: KEY } },
    openai: { args: [], env: { ...env, OPENAI_API_KEY: KEY } },
    compatible: { args: ["--model", "compatible/local", "--base-url", `${url}/v1`], env },
    both: { args: [], env: { ...env, ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY } },
  };
}

function cloudSetupsFor(url, env, signIn) {
  const setup = (model, own) => ({ args: ["--model", model], env: { ...env, ...own } });
  return {
    bedrock: setup("bedrock/us.anthropic.claude-sonnet-5-6-v1:0", {
      ANTHROPIC_BEDROCK_BASE_URL: url,
      AWS_REGION: "eu-west-1",
      AWS_ACCESS_KEY_ID: "AKIDTEST",
      AWS_SECRET_ACCESS_KEY: KEY,
    }),
    vertex: setup("vertex/claude-sonnet-5-6@default", {
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
      CLOUD_ML_REGION: "europe-west1",
      ANTHROPIC_VERTEX_PROJECT_ID: "shop",
      GOOGLE_APPLICATION_CREDENTIALS: signIn.googleCredentials(),
    }),
    azure: setup("azure/gpt-6.2-sol", { AZURE_OPENAI_ENDPOINT: url, AZURE_OPENAI_API_KEY: KEY }),
  };
}

/** The lead's one decision on every finding that it is given, with at most one edit. */
export const answerAll =
  (decision, edit, ...evidence) =>
  (request) => {
    const findings = findingsAskedIn(request);
    return call("submit_revision", {
      answers: findings.map((id) => ({ id, decision, reason: "The lead says so.", evidence })),
      edits: edit ? [{ findings, ...edit }] : [],
    });
  };

export const findingsAskedIn = ({ history }) =>
  [...JSON.stringify(history).matchAll(/Finding (\w{6}),/g)].map(([, id]) => id);
