// The entry point of the streaming worker.

import type { Command } from "../protocol.ts";
import { Session } from "./session.ts";

let session: Session | undefined;

addEventListener("message", ({ data: command }: MessageEvent<Command>) => {
  if (command.type === "start") session = new Session(command.module, command.capabilities);
  else session?.handleCommand(command);
});

// Only uncaught errors reach the page.
addEventListener("unhandledrejection", (event) => reportError(event.reason));
