import { runApp } from '#service';
import { CommandModule } from './index.js';

await runApp(CommandModule);
