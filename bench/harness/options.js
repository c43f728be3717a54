import { Command, InvalidArgumentError } from 'commander';

function positive(text) {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

/** An option's parser, for names with commas between them. */
export function someOf(names) {
  return (text) => {
    const chosen = text.split(',');
    if (chosen.every((name) => names.includes(name))) return chosen;
    throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
  };
}

/** The options that every suite has. `--only` chooses among `groups`. */
export function suiteCommand(name, groups) {
  return new Command(`npm run ${name} --`)
    .option('--only <groups>', `some of ${groups.join(',')}`, someOf(groups))
    .option('--rounds <n>', 'measurements behind each median', (text) => Math.ceil(positive(text)), 3)
    .option('--seconds <n>', 'the length of a timed load', positive, 10)
    .option('--scale <n>', 'multiplies sizes, such as 0.01 for a quick check', positive, 1)
    .option('--refill', 'fill the cached stores again')
    .option('--profile', 'print the functions of Storylines with the most self time');
}

export const scaled = (size, scale) => Math.max(1, Math.round(size * scale));
