import { readFileSync } from 'node:fs';

const { imports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'));

// Tests import the sources. Only tests that start a process need `dist`.
const sources = Object.entries(imports).map(([name, built]) => [
  `^${name}$`,
  built.replace('./dist', '<rootDir>').replace(/\.js$/, '.ts'),
]);

const project = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironment: '<rootDir>/test/support/node-environment.js',
  moduleNameMapper: {
    ...Object.fromEntries(sources),
    '^(?:@fastify/)?(middie|static|light-my-request)$': '<rootDir>/test/support/shims/$1.cjs',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, useDefineForClassFields: true },
        },
      },
    ],
  },
};

// Jest runs a project's global set-up only if one of its tests is selected, so the engine's tests start no server.
export default {
  testTimeout: 60_000,
  // Many tests wait for servers, so a small machine is better used by one worker for each core.
  maxWorkers: '100%',
  projects: [
    { ...project, testMatch: ['<rootDir>/test/engine/**/*.test.ts'] },
    {
      ...project,
      testPathIgnorePatterns: ['<rootDir>/test/engine/'],
      globalSetup: '<rootDir>/test/support/global-setup.js',
      globalTeardown: '<rootDir>/test/support/global-teardown.js',
    },
  ],
};
