/** The other folders that each may import. One that is not listed may import none. */
const MAY_IMPORT = {
  'libs/api': ['libs/engine'],
  'libs/storyline-file': ['libs/engine'],
  'libs/database': ['libs/package'],
  'libs/event-store': ['libs/database'],
  'libs/read-model': ['libs/database'],
  'libs/runtime': ['libs/(api|database|engine|event-store|read-model)'],
  'libs/client': ['libs/(api|engine)'],
  'libs/judge': ['libs/(api|engine)'],
  'libs/kafka': ['libs/(api|engine|event-store|runtime)'],
  'libs/mcp': ['libs/(api|engine|package|runtime)'],
  'libs/service': ['libs/(api|engine|event-store|judge|kafka|package|runtime)'],
  'apps/command': ['libs'],
  'apps/projector': ['libs'],
  'apps/cli': ['libs', 'apps/(command|projector)'],
  'apps/console': ['libs/(api|client|engine|storyline-file)'],
};

const FOLDER = '^((?:apps|libs)/[^/]+)/';
const RUNS_IN_BROWSERS = '^(libs/(api|client|engine|storyline-file)|apps/console)/src/';
const ENGINE_PACKAGES = 'node_modules/(zod|@marcbachmann/cel-js|canonicalize|fastest-levenshtein)/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const inside = (folders) => folders.map((folder) => `^${folder}/`);
const OURS = inside(['apps', 'libs', 'test', 'tools', 'bench']);

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) =>
      forbid(
        `${folder} keeps to its imports`,
        { path: inside([folder]) },
        { path: OURS, pathNot: inside([folder, ...allowed]) },
      ),
    ),
    forbid(
      'imports no other folder',
      { path: FOLDER, pathNot: inside(Object.keys(MAY_IMPORT)) },
      { path: OURS, pathNot: '^$1/' },
    ),
    forbid('the engine is pure', { path: '^libs/engine/' }, { path: 'node_modules/', pathNot: ENGINE_PACKAGES }),
    forbid('no Node built-ins', { path: RUNS_IN_BROWSERS }, { dependencyTypes: ['core'] }),
    forbid(
      'Nest stays at the edge',
      { path: '^libs/', pathNot: '^libs/(kafka|service)/' },
      { path: 'node_modules/@nestjs/' },
    ),
    forbid(
      'no devDependencies',
      { pathNot: '^apps/console/' },
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'] },
    ),
    // Types are gone at run time, so only a cycle of values can load in the wrong order.
    forbid('no cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('every import resolves', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    webpackConfig: { fileName: 'tools/source-aliases.js' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
