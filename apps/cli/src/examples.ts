import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Authoring } from '#api';
import { packagePath } from '#package';
import { readStorylineFile } from './storyline-file.js';

const FOLDER = packagePath('examples');

/** Leaves alone a key that is there already, since it may be the user's own. */
export async function publishExamples(storylines: Authoring): Promise<void> {
  const { storylines: saved } = await storylines.listStorylines();
  for (const file of (await readdir(FOLDER)).filter((name) => /\.(json|yaml)$/.test(name))) {
    const { storyline } = await readStorylineFile(join(FOLDER, file));
    if (!storyline || saved.some(({ key }) => key === storyline.key)) continue;
    const { key, version } = await storylines.createStoryline(storyline);
    await storylines.publish(key, { version });
  }
}
