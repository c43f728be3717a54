import type { z } from 'zod';
import { type Limits, nearest } from '#engine';
import { JudgeEnvSchema } from '#judge/env';
import { KafkaEnvSchema } from '#kafka/env';
import { OperatorError } from '../failure.js';
import { LimitsEnvSchema, limitsOf, LoadEnvSchema, ServiceEnvSchema } from './schema.js';

/** Every environment variable, under its heading in the manual. */
export const ENV_SCHEMAS = {
  Service: ServiceEnvSchema,
  Load: LoadEnvSchema,
  Limits: LimitsEnvSchema,
  Kafka: KafkaEnvSchema,
  Judge: JudgeEnvSchema,
};

type Env<Group extends keyof typeof ENV_SCHEMAS> = z.output<(typeof ENV_SCHEMAS)[Group]>;
export type Config = Env<'Service'> & Env<'Load'> & Env<'Kafka'> & Env<'Judge'> & { limits: Limits };

const FLAGS = { data: 'STORYLINES_DATA', host: 'HOST', port: 'PORT' } as const;
export type Flags = Partial<Record<keyof typeof FLAGS, string>>;

const KNOWN = Object.values(ENV_SCHEMAS).flatMap((schema) => Object.keys(schema.shape));

/** Kubernetes gives every pod such variables for each Service, and one may well be called "storylines". */
const SERVICE_LINK = /_SERVICE_(HOST|PORT)|_PORT_\d+_|_PORT=tcp:/;

function misspelt(env: Record<string, string | undefined>): string[] {
  return Object.keys(env)
    .filter((name) => name.startsWith('STORYLINES_') && !KNOWN.includes(name))
    .filter((name) => !SERVICE_LINK.test(`${name}=${env[name]}`))
    .map((name) => {
      const bare = name.slice('STORYLINES_'.length);
      return `${name} is not a setting; the nearest is ${KNOWN.includes(bare) ? bare : nearest(name, KNOWN)}`;
    });
}

/** A flag beats its variable, and an empty variable is unset. A mistake is named without its value, which may be secret. */
export function readConfig(flags: Flags = {}, environment: NodeJS.ProcessEnv = process.env): Config {
  const env = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const givenAs = new Map<unknown, string>();
  for (const [flag, name] of Object.entries(FLAGS)) {
    const value = flags[flag as keyof Flags];
    if (!value) continue;
    env[name] = value;
    givenAs.set(name, `--${flag}`);
  }
  const mistakes = misspelt(env);
  const values = {};
  for (const schema of Object.values(ENV_SCHEMAS)) {
    const { data, error } = schema.safeParse(env);
    Object.assign(values, data);
    for (const { path, message } of error?.issues ?? []) {
      mistakes.push(`${givenAs.get(path[0]) ?? String(path[0])}${message.startsWith('must') ? '' : ':'} ${message}`);
    }
  }
  if (mistakes.length > 0) {
    throw new OperatorError(['The configuration has mistakes:', ...new Set(mistakes)].join('\n  '));
  }
  return { ...values, limits: limitsOf(values) } as Config;
}
