// Notes that a reply waits long for its provider, which OpenCode does not keep. `waits.py` reads the notes.
import fs from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"

const FOLDER = fileURLToPath(new URL("waits", import.meta.url))
const SHORTEST_WAIT = 60_000
const LIFE = 30 * 24 * 3600_000

// `until` is in milliseconds since the epoch.
export function noteWait(session, reply, until) {
  const at = Date.now()
  if (!reply || !(until - at > SHORTEST_WAIT)) return
  try {
    fs.mkdirSync(FOLDER, { recursive: true, mode: 0o700 })
    fs.appendFileSync(path.join(FOLDER, path.basename(session)), JSON.stringify({ reply, at, until }) + "\n")
    for (const name of fs.readdirSync(FOLDER)) {
      if (fs.statSync(path.join(FOLDER, name)).mtimeMs < at - LIFE) fs.rmSync(path.join(FOLDER, name))
    }
  } catch {
    // The limit goes unnoticed, and the session is not disturbed.
  }
}
