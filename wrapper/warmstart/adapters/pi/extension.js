// Loaded into pi for one launch. It reports sessions, briefs them, and notes which messages the user did not type.
import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"

const HOOK = fileURLToPath(new URL("hook.sh", import.meta.url))
const HOOK_TIMEOUT_MS = 5000
const SOURCES = { startup: "startup", new: "clear", resume: "resume", fork: "fork" }
const BRIEFINGS = /<warmstart-briefing[^]*?<\/warmstart-briefing>/g

export default function (pi) {
  const journal = process.env.WARMSTART_LAUNCH
  if (!journal || !isOwnLaunch(journal)) return
  const project = path.dirname(path.dirname(journal))
  brief(pi, journal, path.join(project, "briefings", `${path.basename(journal, ".jsonl")}.warmstart.md`))
  noteTypedText(pi)
  protectHistory(pi, path.join(project, "workstreams"))
}

// A pi that a tool call starts inherits the variable. Ours is the one that reported first.
function isOwnLaunch(journal) {
  const lines = textOf(journal)
  const first = lines.match(/"process":"(\d+)"/)
  return /"cli": ?"pi"/.test(lines) && (!first || first[1] === String(process.pid))
}

// pi loads its extensions anew for each session, so the briefing is kept in the launch's file.
function brief(pi, journal, file) {
  let briefing = textOf(file)
  let renewal

  async function renew(reason, ctx) {
    const earlier = reason === "resume" ? loggedBriefings(ctx) : []
    const answer = await askHook(SOURCES[reason], ctx)
    const text = answer?.hookSpecificOutput?.additionalContext
    if (reason === "new" && text) briefing = text
    if (reason === "resume" && answer) {
      // The hook gives only the news, and pi does not keep what the session began with.
      briefing = (text ? [...earlier.slice(0, 1), text] : earlier).join("\n\n")
    }
    if (briefing !== textOf(file) && fs.existsSync(journal)) fs.writeFileSync(file, briefing, { mode: 0o600 })
    if (answer?.systemMessage) ctx.ui.notify(answer.systemMessage, "info")
  }

  pi.on("session_start", ({ reason }, ctx) => {
    // The screen does not wait for the hook. If that fails, the session goes on with the briefing that it has.
    if (reason in SOURCES) renewal = renew(reason, ctx).catch(() => {})
  })
  pi.on("session_shutdown", async () => {
    await renewal
  })
  pi.on("before_agent_start", async (event) => {
    await renewal
    if (!briefing) return
    const options = event.systemPromptOptions
    // The options count for nothing in 0.73.1, or once another extension has replaced the whole prompt.
    if (!options?.sections || options.forceSystemPrompt !== undefined) {
      return { systemPrompt: `${event.systemPrompt}\n\n${briefing}` }
    }
    options.appendSystemPrompt = [options.appendSystemPrompt, briefing].filter(Boolean).join("\n\n")
  })
}

// Null if the hook failed.
function askHook(source, ctx) {
  const log = ctx.sessionManager.getSessionFile() // None under --no-session.
  const call = {
    source,
    session_id: ctx.sessionManager.getSessionId(),
    transcript_path: log ? path.resolve(log) : "",
    cwd: ctx.cwd,
    process: process.pid,
  }
  return new Promise((resolve) => {
    const child = execFile("/bin/sh", [HOOK], { timeout: HOOK_TIMEOUT_MS }, (error, output) => {
      try {
        resolve(error ? null : JSON.parse(output || "{}"))
      } catch {
        resolve(null)
      }
    })
    child.stdin.on("error", () => {}) // The hook can end without reading.
    child.stdin.end(JSON.stringify(call))
  })
}

function loggedBriefings(ctx) {
  const addenda = ctx.sessionManager.getBranch().map((entry) => entry.message?.sections?.addendum)
  return addenda.findLast((text) => text?.includes("<warmstart-briefing"))?.match(BRIEFINGS) ?? []
}

// pi logs an expanded template, or an extension's message, as if the user had typed it. The reader needs to know.
function noteTypedText(pi) {
  let waiting = []
  pi.on("input", ({ text, source, streamingBehavior }, ctx) => {
    if (ctx.isIdle()) waiting = [] // Any others were taken back, or handled by an extension.
    waiting.push({ text, isTyped: source !== "extension", isFollowUp: streamingBehavior === "followUp" })
  })
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return
    const sent = typeof message.content === "string" ? message.content : message.content[0]?.text
    // Steering messages are delivered before follow-ups.
    waiting.sort((one, other) => one.isFollowUp - other.isFollowUp)
    const unchanged = waiting.find(({ text }) => text === sent)
    const input = unchanged ?? waiting.find(({ text }) => text.startsWith("/")) ?? waiting[0]
    waiting = waiting.filter((other) => other !== input)
    if (!input || (input.isTyped && input.text === sent)) return
    pi.appendEntry("warmstart-typed", { text: input.isTyped ? input.text : "", timestamp: message.timestamp })
  })
}

function protectHistory(pi, histories) {
  // Also in a path that starts with ~ or "..".
  const ending = histories.split("/").slice(-2).join("/")
  pi.on("tool_call", ({ toolName, input }) => {
    if (["write", "edit"].includes(toolName) && String(input?.path).includes(ending)) {
      return { block: true, reason: "This is warmstart's history of the project. It is for reading only." }
    }
  })
}

function textOf(file) {
  try {
    return fs.readFileSync(file, "utf8")
  } catch {
    return ""
  }
}
