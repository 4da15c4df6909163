// Loaded into OpenCode for one launch. It reports the launch's sessions, and opens the history for reading.
import fs from "node:fs"
import path from "node:path"

const READING = ["read", "grep", "glob", "list"]

export const Warmstart = async () => {
  const journal = process.env.WARMSTART_LAUNCH
  if (!journal) return {}
  const histories = path.join(path.dirname(path.dirname(journal)), "workstreams")
  // Also in a path that starts with ~ or "..".
  const ending = histories.split("/").slice(-2).join("/")

  return {
    "chat.message": async ({ sessionID }) => {
      try {
        // An OpenCode that a tool call starts inherits this plugin. Ours is the one that reported first.
        const first = fs.readFileSync(journal, "utf8").match(/"process":"(\d+)"/)
        if (first && first[1] !== String(process.pid)) return
        fs.appendFileSync(journal, "\n" + JSON.stringify({ transcript: sessionID, process: String(process.pid) }))
      } catch {
        // The launch has ended.
      }
    },
    config: async (config) => {
      const own = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {})
      const outside = own.external_directory
      const rules = typeof outside === "string" ? { "*": outside } : outside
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
