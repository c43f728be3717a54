import { runApp } from '#service';
import { ProjectorModule } from './index.js';

await runApp(ProjectorModule);
