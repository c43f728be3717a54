import { z } from 'zod';

// Otherwise zod tries `new Function` as schemas are defined, which the content security policy forbids.
z.config({ jitless: true });
