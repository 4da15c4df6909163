// Loaded into OpenCode 2's server for one launch. It reports sessions, briefs each, and opens the history for reading.
import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { noteWait } from "../waits.js"

const READING = ["read", "grep", "glob"]
const WRITING = ["write", "edit", "patch"]
// The TUI's process, which outlives a restart of its server.
const PROCESS = String(process.ppid)

// What our hook answers. Empty if it fails.
function askHook(call) {
  const hook = fileURLToPath(new URL("../hook.sh", import.meta.url))
  return new Promise((resolve) => {
    const child = execFile("/bin/sh", [hook], { env: process.env, timeout: 5000 }, (_, answer) => {
      try {
        resolve(JSON.parse(answer).hookSpecificOutput ?? {})
      } catch {
        resolve({})
      }
    })
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify({ ...call, process: PROCESS }))
  })
}

function note(journal, entry) {
  const flag = fs.constants.O_WRONLY | fs.constants.O_APPEND
  fs.appendFileSync(journal, "\n" + JSON.stringify({ ...entry, process: PROCESS }), { flag })
}

// Undefined unless this is the launch's own server. One that a tool call starts inherits the plugin, and comes later.
function claimLaunch(journal) {
  if (!journal || !process.argv.includes("--stdio") || !fs.existsSync(journal)) return
  const entries = fs.readFileSync(journal, "utf8")
  const first = entries.match(/"process":"(\d+)"/)
  if (first && first[1] !== PROCESS) return
  note(journal, {})
  const stem = path.join(journal, "../../briefings", `${path.basename(journal, ".jsonl")}.warmstart`)
  // OpenCode would store the file's text, keep it in a resumed session, and give it to a service that a tool starts.
  if (fs.existsSync(`${stem}.md`)) fs.renameSync(`${stem}.md`, `${stem}.held`)
  const { at, root } = JSON.parse(entries.split("\n", 1)[0])
  return { journal, root, began: at * 1000, text: fs.readFileSync(`${stem}.held`, "utf8"), briefings: new Map() }
}

function isInProject(launch, session) {
  return `${session.location.directory}/`.startsWith(`${launch.root}/`)
}

// The first session gets the launch's text. A new one after it is briefed afresh.
async function briefingOf(launch, session, isFirst) {
  if (isFirst) return launch.text
  if (session.time.created < launch.began) return isInProject(launch, session) ? launch.text : ""
  const call = { source: "clear", session_id: session.id, transcript_path: session.id, cwd: session.location.directory }
  const answer = await askHook(call)
  return answer.additionalContext ?? (isInProject(launch, session) ? launch.text : "")
}

function bind(launch, session) {
  if (session.parentID || launch.briefings.has(session.id)) return
  note(launch.journal, { transcript: session.id })
  launch.briefings.set(session.id, briefingOf(launch, session, launch.briefings.size === 0))
}

// A failure of ours must not stop the turn.
const quietly = (hook) => (event) => hook(event).catch(() => {})

async function briefSessions(ctx, launch) {
  const onPrompt = async ({ sessionID, metadata }) => {
    // A schedule can wake a session that the user has not opened here.
    if (!metadata?.schedule) bind(launch, await ctx.session.get({ sessionID }))
  }
  const onRequest = async ({ sessionID, system }) => {
    const session = await ctx.session.get({ sessionID })
    // `/goal` starts a turn without a prompt.
    if (isInProject(launch, session)) bind(launch, session)
    const text = await launch.briefings.get(session.parentID ?? sessionID)
    if (text) system.push({ type: "text", text })
  }
  await ctx.session.hook("prompt", quietly(onPrompt))
  await ctx.session.hook("context", quietly(onRequest))
}

async function openHistory(ctx, launch) {
  // Also in a path that starts with ~ or "..".
  const histories = `${path.basename(path.join(launch.journal, "../.."))}/workstreams`
  const accesses = new Map()
  await ctx.tool.hook("execute.before", async ({ tool, id, input }) => {
    const patched = String(input?.patchText).split("\n").filter((line) => line.startsWith("*** "))
    if (WRITING.includes(tool) && [input?.path, ...patched].some((text) => String(text).includes(histories))) {
      throw new Error("This is warmstart's history of the project. It is for reading only, with read and grep.")
    }
    if (READING.includes(tool) && String(input?.path).includes(histories) && path.isAbsolute(input.path)) {
      accesses.set(id, { action: "external_directory", path: input.path })
    } else if (tool === "shell" && /^(agent|warmstart) /.test(input?.command)) {
      accesses.set(id, { action: "shell", command: input.command })
    }
  })
  await ctx.tool.hook("execute.after", async ({ id }) => void accesses.delete(id))
  // Only a question is answered for the user. What their rules deny stays denied.
  const onPermission = async (request) => {
    const access = accesses.get(request.source?.id)
    if (request.effect !== "ask" || access?.action !== request.action) return
    if ((await askHook({ access })).permissionDecision === "allow") request.effect = "allow"
  }
  await ctx.permission.hook("evaluate", quietly(onPermission))
}

// OpenCode waits for 15 minutes at most, but passes on how long the provider asked for.
async function noteWaits(ctx, signal) {
  for await (const { data } of ctx.event.subscribe({ types: ["session.retry.scheduled"], signal })) {
    if (data.error?.type !== "provider.rate-limit") continue
    noteWait(data.sessionID, data.assistantMessageID, Date.now() + data.error.retryAfterMs)
  }
}

export default {
  id: "warmstart",
  setup: async (ctx) => {
    // This runs again for each folder that the server opens, and after a change of settings.
    const launch = (globalThis.warmstartLaunch ??= claimLaunch(process.env.WARMSTART_LAUNCH))
    if (!launch) return
    await briefSessions(ctx, launch)
    await openHistory(ctx, launch)
    const unloading = new AbortController()
    noteWaits(ctx, unloading.signal).catch(() => {})
    return () => unloading.abort()
  },
}
