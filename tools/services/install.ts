// The first step of `npm test`: every outside program is there, or the run stops with the cure.
import { installPrograms } from './programs.js';

installPrograms();
