import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { STATUS_CODES } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { memoize, once } from "../../src/util/collections.ts";
import { runSync } from "./launcher/index.ts";
import { checkedAnswer, checkRequest } from "./openapi.ts";
import { tempFolder } from "./repo.ts";
import { listen, sendJson } from "./server.ts";

export const TOKEN = "ghs_test0123456789";
/** Reads shared configs, and nothing else. */
export const CONFIG_TOKEN = "github_pat_config0123";
const FILE_STATUSES = { A: "added", M: "modified", D: "removed", R: "renamed", T: "changed" };
const NO_PERMISSION = [403, { message: "Resource not accessible by integration" }];
const NOT_FOUND = [404, { message: "Not Found" }];

const userOf = (login) => ({ login, type: login.endsWith("[bot]") ? "Bot" : "User" });
/** The tests read these fields. GitHub sends a comment's reactions only as counts, and a status without its commit. */
const sentComment = ({ reactions: _, ...comment }) => comment;
const sentStatus = ({ sha: _, ...status }) => status;

/**
 * One repository, `o/r`, with pull request 1 from `feature` to `main`. It keeps state and GitHub's limits.
 * Requests and answers are held to GitHub's description, which also fills in the fields that no test needs.
 * It answers both `hub.fetch` and HTTP at `hub.url`, where it also serves git.
 */
export async function startGitHub(repo) {
  let clock = 0;
  const now = () => new Date(++clock * 1000).toISOString();
  const hub = {
    repo,
    login: "github-actions[bot]",
    state: "open",
    readOnly: false,
    author: "writer",
    headRepository: "o/r",
    permissions: { writer: "write", owner: "admin" },
    labels: [],
    description: null,
    events: [],
    comments: [],
    reviewComments: [],
    /** By number, from 10 up. `{ status }` stands for one that is gone. */
    issues: {},
    /** False for a private repository's token with no `issues: read`. */
    mayReadIssues: true,
    statuses: [],
    /** What the API says of the pull request in place of the truth. */
    pullFields: {},
    /** `{ number, commits, comments, body }` of each pull request that `merge` has merged. */
    merged: [],
    /** `{ comments, state, sha }` of each pull request that `openAnother` has set aside, by its number from 21 up. */
    others: {},
    /** Other repositories, by name: `{ files, token }`, with files by "PATH@REF". One with a token is private. */
    shared: {},
    calls: [],
    /** Counts git's requests over HTTP. */
    fetches: 0,
    /** `{ route, status, message, body, headers, afterWrite }`: each fails one request whose "METHOD path" matches. */
    faults: [],
    head: () => tipOf(repo, "feature"),
    base: () => tipOf(repo, "main"),
    states: (sha = hub.head()) =>
      hub.statuses.filter((status) => status.sha === sha).map(({ state }) => state),
    addComment(login, body) {
      const [created_at, id] = [now(), clock];
      hub.comments.push({
        id,
        user: userOf(login),
        body,
        created_at,
        updated_at: created_at,
        reactions: [],
        html_url: `${hub.url}/o/r/pull/1#issuecomment-${id}`,
      });
      return hub.comments.at(-1);
    },
    writeIssue(number, body, login = "owner") {
      hub.issues[number] = {
        number,
        body,
        state: "open",
        comments: 0,
        user: userOf(login),
        created_at: hub.issues[number]?.created_at ?? now(),
        updated_at: now(),
        repository_url: `${hub.url}/repos/o/r`,
      };
    },
    addReviewComment(login, fields) {
      now();
      hub.reviewComments.push({ id: clock, user: userOf(login), subject_type: "line", ...fields });
      return hub.reviewComments.at(-1);
    },
    threads: () => hub.reviewComments.filter(({ user }) => user.login === hub.login),
    deleteComment(id) {
      hub.comments = hub.comments.filter((comment) => comment.id !== id);
    },
    /** Merges the pull request under a new number, and starts the next from its head. */
    merge() {
      const commits = repo.git("rev-list", "main..feature").split("\n");
      hub.merged.push({
        number: hub.merged.length + 2,
        commits,
        comments: hub.comments,
        body: hub.description,
      });
      repo.git("branch", "--force", "main", "feature");
      hub.comments = [];
    },
    /** Gives the pull request a new number and `state`, and starts another with the same head. Returns that number. */
    openAnother(state) {
      const number = 21 + Object.keys(hub.others).length;
      hub.others[number] = { comments: [], sha: hub.head() };
      hub.switchWith(number);
      Object.assign(hub, { labels: [], events: [] }).others[number].state = state;
      return number;
    },
    /** The Action always runs on pull request 1, so this swaps that with another. */
    switchWith(number) {
      const other = hub.others[number];
      [hub.comments, other.comments] = [other.comments, hub.comments];
      const swapped = (url) =>
        url.replace(new RegExp(`/(1|${number})#`), (_, old) => `/${old === "1" ? number : 1}#`);
      for (const status of hub.statuses) status.target_url = swapped(status.target_url);
      for (const comment of [...hub.comments, ...other.comments])
        comment.html_url = swapped(comment.html_url);
    },
    addLabel(login, name) {
      hub.labels.push({ name });
      hub.events.push({ event: "labeled", actor: userOf(login), label: { name } });
    },
    ownComments: (start) =>
      hub.comments.filter(({ user, body }) => user.login === hub.login && body.startsWith(start)),
    gate: () => hub.states().at(-1),
    report: () => hub.ownComments("<!-- plangate:")[0]?.body,
    replies: () => hub.ownComments("<!-- plangate-reply:").map(({ body }) => body.replace(/.*\n/, "")),
  };
  const [filesIn, commitsIn] = [listFiles, listCommits].map((list) => memoize((range) => list(repo, range)));
  const blobAt = memoize((name) => runSync("git", ["cat-file", "blob", name], { cwd: repo.dir }));
  const files = () => filesIn(`${hub.base()}...${hub.head()}`);
  const commits = () => commitsIn(`${hub.base()}..${hub.head()}`);
  const pullAsIssue = () => ({
    number: 1,
    state: hub.state,
    user: { login: hub.author, type: hub.authorType ?? userOf(hub.author).type },
    labels: hub.labels,
    body: hub.description,
  });
  /** A list has no counts. */
  const listedPull = () => ({
    ...pullAsIssue(),
    head: { sha: hub.head(), ref: "feature", repo: { full_name: hub.headRepository } },
    base: { sha: hub.base(), ref: "main", repo: { full_name: "o/r" } },
  });
  const pull = () => ({
    ...listedPull(),
    changed_files: files().length,
    commits: commits().length,
    comments: hub.comments.length,
    ...hub.pullFields,
  });
  const commentsPage = (comments, url) => pageOf(comments.map(sentComment), url);
  const withComment = (id, handle) => {
    const comment = hub.comments.find((other) => other.id === Number(id));
    return comment ? handle(comment) : NOT_FOUND;
  };
  const invalid = (message) => [422, { message }];
  const checked = (body, write) =>
    body.length > 65_536 ? invalid("Body is too long (maximum is 65536 characters)") : write();
  const withReviewComment = (id, handle) => {
    const comment = hub.reviewComments.find((other) => other.id === Number(id));
    return comment ? handle(comment) : NOT_FOUND;
  };
  const linesAt = (commit, path) => blobAt(`${commit}:${path}`).stdout.toString().split("\n");
  /** A comment follows its line through later commits, and has none once that line has changed. */
  const atHead = (comment) => {
    if (!comment.line || comment.commit_id === hub.head()) return comment;
    const text = linesAt(comment.commit_id, comment.path)[comment.line - 1];
    return { ...comment, line: linesAt(hub.head(), comment.path).indexOf(text) + 1 || null };
  };
  function createReviewComment(fields) {
    const { body, commit_id, path, line, subject_type } = fields;
    if (!body) return invalid("Body can't be blank");
    if (!commits().some(({ sha }) => sha === commit_id))
      return invalid("commit_id is not part of the pull request");
    const file = filesIn(`${hub.base()}...${commit_id}`).find(({ filename }) => filename === path);
    if (!file) return invalid("Pull request review thread path is invalid");
    const isInDiff = [...(file.patch ?? "").matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].some(
      ([, start, length = 1]) => line >= Number(start) && line < Number(start) + Number(length),
    );
    if (subject_type !== "file" && !isInDiff)
      return invalid("Pull request review thread line must be part of the diff");
    return checked(body, () => [201, hub.addReviewComment(hub.login, fields)]);
  }

  const routes = {
    "GET /repos/o/r/pulls/1/comments": (_, __, url) => pageOf(hub.reviewComments.map(atHead), url),
    "POST /repos/o/r/pulls/1/comments": createReviewComment,
    "PATCH /repos/o/r/pulls/comments/(\\d+)": ({ body }, id) =>
      withReviewComment(id, (comment) => checked(body, () => [200, Object.assign(comment, { body })])),
    "DELETE /repos/o/r/pulls/comments/(\\d+)": (_, id) =>
      withReviewComment(id, (comment) => {
        hub.reviewComments = hub.reviewComments.filter((other) => other !== comment);
        return [204];
      }),
    "GET /repos/o/r/issues/(\\d+)": (_, number) => {
      if (number === "1") return [200, { ...pullAsIssue(), pull_request: {} }];
      if (!hub.mayReadIssues) return NO_PERMISSION;
      const issue = hub.issues[number];
      if (!issue) return NOT_FOUND;
      return issue.status ? [issue.status, { message: STATUS_CODES[issue.status] }] : [200, issue];
    },
    "POST /graphql": () => hub.graphqlAnswer ?? [200, { data: { viewer: { login: hub.login } } }],
    "GET /user": () => (hub.login.endsWith("[bot]") ? NO_PERMISSION : [200, userOf(hub.login)]),
    "GET /repos/o/r/pulls/1": () => [200, pull()],
    "GET /repos/o/r/pulls/([2-9]\\d)": (_, number) => {
      const { state, sha } = hub.others[number];
      return [200, { ...pull(), number: Number(number), state, head: { ...pull().head, sha } }];
    },
    "GET /repos/o/r/issues/([2-9]\\d)/comments": (_, number, url) =>
      commentsPage(hub.others[number].comments, url),
    "GET /repos/o/r/pulls": (_, __, url) => [
      200,
      url.searchParams.get("head") === `${hub.headRepository.split("/")[0]}:feature` ? [listedPull()] : [],
    ],
    "GET /repos/o/r/collaborators/([^/]+)/permission": (_, login) => {
      const permission = hub.permissions[login] ?? "read";
      return [200, { permission, role_name: permission }];
    },
    "GET /repos/o/r/issues/1/events": (_, __, url) => pageOf(hub.events, url),
    "GET /repos/o/r/commits/(\\w{40})/statuses": (_, sha, url) => {
      const statuses = hub.statuses.filter((status) => status.sha === sha);
      return pageOf(statuses.map(sentStatus).toReversed(), url);
    },
    "GET /repos/o/r/issues/1/comments": (_, __, url) => commentsPage(hub.comments, url),
    "GET /repos/o/r/issues/([2-9])/comments": (_, number, url) =>
      commentsPage(hub.merged.find((other) => other.number === Number(number))?.comments ?? [], url),
    "GET /repos/o/r/commits/(\\w{40})/pulls": (_, sha) => [
      200,
      hub.merged
        .filter(({ commits }) => commits.includes(sha))
        .map(({ number, body }) => ({ number, body, state: "closed", merged_at: now() })),
    ],
    "GET /repos/o/r/commits": (_, __, url) => {
      const [tip, path] = ["sha", "path"].map((name) => url.searchParams.get(name));
      return pageOf(
        repo
          .git("rev-list", tip, "--", path)
          .split("\n")
          .filter(Boolean)
          .map((sha) => ({ sha })),
        url,
      );
    },
    "GET /repos/o/r/pulls/1/files": (_, __, url) => pageOf(files().slice(0, 3000), url),
    "GET /repos/o/r/pulls/1/commits": (_, __, url) => pageOf(commits().slice(0, 250), url),
    "GET /repos/o/r/contents/(.+)": (_, path, url) => {
      const { error, stdout } = blobAt(
        `${tipOf(repo, url.searchParams.get("ref"))}:${decodeURIComponent(path)}`,
      );
      return error ? NOT_FOUND : sentFile(stdout);
    },
    "POST /repos/o/r/issues/1/comments": ({ body }) =>
      checked(body, () => [201, sentComment(hub.addComment(hub.login, body))]),
    "PATCH /repos/o/r/issues/comments/(\\d+)": ({ body }, id) =>
      withComment(id, (comment) => checked(body, () => [200, sentComment(Object.assign(comment, { body }))])),
    "DELETE /repos/o/r/issues/comments/(\\d+)": (_, id) =>
      withComment(id, (comment) => [204, hub.deleteComment(comment.id)]),
    "POST /repos/o/r/issues/comments/(\\d+)/reactions": ({ content }, id) =>
      withComment(id, (comment) => {
        if (comment.reactions.includes(content)) return [200, { content }];
        comment.reactions.push(content);
        return [201, { content }];
      }),
    "POST /repos/o/r/statuses/(\\w{40})": (status, sha) => {
      if (status.description?.length > 140)
        return invalid("Description is too long (maximum is 140 characters)");
      if (/[\u{10000}-\u{10ffff}]/u.test(status.description))
        return invalid("Description doesn't accept 4-byte Unicode");
      hub.statuses.push({ sha, created_at: now(), ...status });
      return [201, sentStatus(hub.statuses.at(-1))];
    },
  };

  function answer(request, bytes, url) {
    // Enterprise Server serves the API under a path.
    const route = `${request.method} ${url.pathname.replace(/^\/api(?:\/v3)?/, "")}`;
    hub.calls.push(`${request.method} ${url.pathname}`);
    const asked = { method: request.method, url, body: bytes.length ? JSON.parse(bytes) : undefined };
    checkRequest(asked);
    const token = request.headers.authorization?.split(" ")[1];
    if (![TOKEN, CONFIG_TOKEN].includes(token)) return [401, { message: "Bad credentials" }];
    if (hub.readOnly && /^(?:POST|PATCH|DELETE) \/repos/.test(route)) return NO_PERMISSION;
    const fault = hub.faults.find((candidate) => route.includes(candidate.route));
    hub.faults = hub.faults.filter((candidate) => candidate !== fault);
    const failure = fault && [
      fault.status,
      fault.body ?? {
        message: fault.message ?? (fault.status === 403 ? NO_PERMISSION[1].message : "Server Error"),
      },
      fault.headers,
    ];
    if (fault && !fault.afterWrite) return failure;
    const [, name, path] = /^GET \/repos\/(?!o\/r\/)(.+?)\/contents\/(.+)/.exec(route) ?? [];
    if (name) return checkedAnswer(asked, sharedFile(hub.shared[name], path, url, token));
    if (token !== TOKEN) return NO_PERMISSION;
    for (const [pattern, handle] of Object.entries(routes)) {
      const match = route.match(`^${pattern}$`);
      if (!match) continue;
      const result = checkedAnswer(asked, handle(asked.body ?? {}, match[1], url));
      return failure ?? result;
    }
    return checkedAnswer(asked, NOT_FOUND);
  }

  hub.fetch = async (address, request) => {
    const [status, body, headers] = answer(request, request.body ?? "", new URL(address));
    return {
      url: address,
      status,
      headers: new Map(Object.entries({ "content-type": "application/json", ...headers })),
      text: async () => JSON.stringify(body),
    };
  };
  /** A server address under which git finds `o/r.git` on disk, which takes far fewer processes than HTTP. */
  hub.fileUrl = once(() => {
    const folder = tempFolder();
    mkdirSync(join(folder, "o"));
    writeFileSync(join(folder, "o/r.git"), `gitdir: ${join(repo.dir, ".git")}\n`);
    return pathToFileURL(folder).href;
  });
  hub.url = await listen((request, bytes, response) => {
    const url = new URL(request.url, hub.url);
    if (!/^\/o\/r(?:\.git)?\//.test(url.pathname)) return sendJson(response, ...answer(request, bytes, url));
    hub.fetches++;
    serveGit(repo, request, bytes, url, response);
  });
  return hub;
}

const sentFile = (bytes) => [200, { type: "file", encoding: "base64", content: bytes.toString("base64") }];

function sharedFile(repository, path, url, token) {
  const text = repository?.files[`${decodeURIComponent(path)}@${url.searchParams.get("ref")}`];
  return text !== undefined && (repository.token ?? token) === token
    ? sentFile(Buffer.from(text))
    : NOT_FOUND;
}

/** Read from the ref's file where there is one, as this is asked for all the time. */
function tipOf(repo, branch) {
  const file = join(repo.dir, ".git/refs/heads", branch);
  return existsSync(file) ? readFileSync(file, "utf8").trim() : repo.git("rev-parse", branch);
}

function listFiles(repo, range) {
  const listed = repo.git("diff", "--name-status", "-z", "-M", range);
  // In the same order. GitHub's patch starts at the first hunk, and a binary or large file has none.
  const patches = runSync("git", ["diff", "-M", range], { cwd: repo.dir })
    .stdout.toString()
    .split(/^diff --git .*\n/m)
    .slice(1)
    .map((text) => (text.length < 2 ** 19 ? /^@@ .*/ms.exec(text)?.[0].replace(/\n$/, "") : undefined));
  return [...listed.matchAll(/(?:R\d+\0([^\0]+)|(\w))\0([^\0]+)\0/g)].map(
    ([, previous_filename, letter = "R", filename], index) => ({
      filename,
      previous_filename,
      status: FILE_STATUSES[letter],
      patch: patches[index],
    }),
  );
}

function listCommits(repo, range) {
  const listed = repo.git("log", "-z", "--reverse", "--format=%H %B", range);
  return [...listed.matchAll(/(\w+) ([^\0]*)/g)].map(([, sha, message]) => ({ sha, commit: { message } }));
}

function pageOf(items, url) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  url.searchParams.set("page", page + 1);
  const link = items.length > page * size ? { link: `<${url}>; rel="next"` } : {};
  return [200, items.slice((page - 1) * size, page * size), link];
}

/** Git's own HTTP server, for a private repository. */
function serveGit(repo, request, input, url, response) {
  const credential = Buffer.from(`x-access-token:${TOKEN}`).toString("base64");
  if (request.headers.authorization !== `basic ${credential}`) return response.writeHead(401).end();
  const env = {
    ...process.env,
    GIT_PROJECT_ROOT: repo.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"],
    PATH_INFO: url.pathname.replace(/^\/o\/r(?:\.git)?/, "/.git"),
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  };
  const { stdout } = runSync("git", ["http-backend"], { env, input });
  const split = stdout.indexOf("\r\n\r\n");
  const headers = stdout
    .toString("latin1", 0, split)
    .split("\r\n")
    .map((line) => line.split(": "));
  response.writeHead(200, Object.fromEntries(headers)).end(stdout.subarray(split + 4));
}
