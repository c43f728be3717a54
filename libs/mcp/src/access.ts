import type { Storylines } from '#api';
import type { Permission } from '#runtime';

/** What one MCP client may do. The operator sets it; nothing here comes from a tool's arguments. */
export interface Access {
  /** Acts as the caller, and enforces the caller's roles by itself. */
  storylines: Storylines;
  /** Decides which tools are listed. */
  can: (permission: Permission) => boolean;
  /** For an agent that faces the public. With `sessionId` it reaches that session alone. */
  driving?: { sessionId?: string };
  /** Hears of bugs. The client is told only that there was one. */
  onError: (error: unknown) => void;
}
