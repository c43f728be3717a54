import { z } from 'zod';
import { addressable, bounded, Id, Key, Name, optional } from '#engine';

/** The roles that open parts of the API. A key may also hold any role that a storyline names. */
export const ACCESS_ROLES = ['author', 'driver', 'auditor', 'admin'] as const;
export type AccessRole = (typeof ACCESS_ROLES)[number];

export const KeyRequestSchema = z.strictObject({
  name: addressable(Id).describe('Recorded as the actor of all that the key does. A name is never used twice.'),
  roles: bounded(z.array(Key).min(1).max(100)),
  agent_name: optional(Name).describe("Limits the key to this agent's storylines and their sessions."),
});

export const ApiKeySchema = z.object({
  name: z.string(),
  roles: z.array(z.string()),
  agent_name: z.string().optional(),
  created_at: z.string(),
  revoked_at: z.string().optional(),
});

export const NewApiKeySchema = ApiKeySchema.extend({ secret: z.string().describe('Shown only once.') });
export const ApiKeyListSchema = z.object({ keys: z.array(ApiKeySchema) });

export type KeyRequest = z.input<typeof KeyRequestSchema>;
export type ApiKey = z.infer<typeof ApiKeySchema>;
export type NewApiKey = z.infer<typeof NewApiKeySchema>;
export type ApiKeyList = z.infer<typeof ApiKeyListSchema>;
