// Loaded into OpenCode 1 for one launch. It reports sessions and long waits, briefs new ones, and opens the history.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { noteWait } from "./waits.js"

const READING = ["read", "grep", "glob", "list"]

// OpenCode retries a server's errors too, and tells us no status. Only a limit of its own plans has an action.
function isAtLimit({ action, message }) {
  if (action) return true
  if (/overloaded|unavailable|not your usage limit/i.test(message)) return false
  return /limit|quota|too.many.requests/i.test(message)
}

// A rule's name and its pattern can both have the wildcards * and ?.
function coversOutsideFolders(name) {
  const pattern = name.replace(/[^\w*?]/g, "\\$&").replaceAll("?", ".").replaceAll("*", ".*")
  return new RegExp(`^${pattern}$`).test("external_directory")
}

function mayMatchIn(folder, pattern) {
  const [fixed] = pattern.replace(/^(~(?=\/|$)|\$HOME)/, () => os.homedir()).split(/[*?]/)
  return `${folder}/`.startsWith(fixed) || fixed.startsWith(`${folder}/`)
}

// A bare action stands for one rule that matches everything.
const asRules = (value) => (typeof value === "string" ? { "*": value } : (value ?? {}))

function mayDeny(permission, folder) {
  return Object.entries(permission)
    .filter(([name]) => coversOutsideFolders(name))
    .flatMap(([, rules]) => Object.entries(asRules(rules)))
    .some(([pattern, action]) => action === "deny" && mayMatchIn(folder, pattern))
}

// OpenCode reads the briefing's file again for each turn, so a new session gets what is written here.
function renewBriefing(journal, sessionID, cwd) {
  const hook = fileURLToPath(new URL("hook.sh", import.meta.url))
  const call = { source: "clear", session_id: sessionID, transcript_path: sessionID, cwd, process: process.pid }
  const answer = execFileSync("/bin/sh", [hook], { input: JSON.stringify(call), env: process.env, timeout: 5000 })
  const text = JSON.parse(answer).hookSpecificOutput.additionalContext
  fs.writeFileSync(path.join(journal, "../../briefings", `${path.basename(journal, ".jsonl")}.warmstart.md`), text)
}

export const Warmstart = async ({ directory }) => {
  const journal = process.env.WARMSTART_LAUNCH
  if (!journal) return {}
  const histories = path.join(path.dirname(path.dirname(journal)), "workstreams")
  // Also in a path that starts with ~ or "..".
  const ending = histories.split("/").slice(-2).join("/")

  const unbriefed = new Set()
  const replies = new Map()
  let isFirstMessage = true
  return {
    event: async ({ event }) => {
      // A session with a parent is a subagent's.
      if (event.type === "session.created" && !event.properties.info.parentID) unbriefed.add(event.properties.info.id)
      if (event.type === "message.updated") {
        const { role, sessionID, id, time } = event.properties.info
        if (role === "assistant" && !time.completed) replies.set(sessionID, id)
      }
      if (event.type === "session.status" && event.properties.status.type === "retry") {
        const { sessionID, status } = event.properties
        if (isAtLimit(status)) noteWait(sessionID, replies.get(sessionID), status.next)
      }
    },
    "chat.message": async ({ sessionID }) => {
      try {
        // An OpenCode that a tool call starts inherits this plugin. Ours is the one that reported first.
        const first = fs.readFileSync(journal, "utf8").match(/"process":"(\d+)"/)
        if (first && first[1] !== String(process.pid)) return
        fs.appendFileSync(journal, "\n" + JSON.stringify({ transcript: sessionID, process: String(process.pid) }))
        const isNew = unbriefed.delete(sessionID) && !isFirstMessage
        isFirstMessage = false
        if (isNew) renewBriefing(journal, sessionID, directory)
      } catch {
        // The launch has ended, or our hook failed. The session goes on with the briefing that it has.
      }
    },
    config: async (config) => {
      const own = asRules(config.permission)
      // The last rule that matches wins, so ours would undo a user's or an administrator's refusal.
      if (mayDeny(own, histories)) return
      const rules = asRules(own.external_directory)
      config.permission = { ...own, external_directory: { ...rules, [`${histories}/*`]: "allow" } }
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      const targets = [args?.filePath, args?.command, args?.workdir, args?.patchText]
      if (!READING.includes(tool) && targets.some((text) => String(text).includes(ending))) {
        throw new Error("This is warmstart's history of the project. It is for reading only, with read and grep.")
      }
    },
  }
}
