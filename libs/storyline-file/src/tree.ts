import { DEFAULT_LIMITS, quote } from '#engine';
import { isAlias, isMap, isScalar, type Alias, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';

/** A value with the place in the text of each of its parts. */
export interface Tree {
  value: unknown;
  /** Where its key starts, or the value itself if it has no key. */
  offset: number;
  /** About its length as JSON, with aliases written out. */
  characters: number;
  children?: Map<string, Tree>;
  /** The text of a scalar that has no quotes. */
  bare?: string;
}

export interface SyntaxFault {
  offset: number;
  message: string;
  hint: string;
}

/** Aliases may repeat about as much as a whole storyline can hold. */
const MOST_REPEATED_CHARACTERS = DEFAULT_LIMITS.storylineBytes;
const CORE_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;

/**
 * Builds values from a parsed document. The library's own conversion keeps no places, and it limits
 * how often an alias is used where the danger is how much it repeats.
 */
export class TreeBuilder {
  readonly faults: SyntaxFault[] = [];
  readonly #anchors = new Map<string, Tree>();
  #repeatedCharacters = 0;

  build(node: ParsedNode | null): Tree {
    if (!node) return { value: null, offset: 0, characters: 1 };
    if (isAlias(node)) return this.#alias(node);
    if (node.tag && !CORE_TAG.test(node.tag)) {
      this.#fault(node, 'YAML reads a leading "!" as a tag, not as text.', 'Put the whole value in quotes.');
    }
    const tree = isScalar(node) ? scalar(node) : isMap(node) ? this.#map(node) : this.#list(node);
    // Only a finished value can be named by an alias, so no value can contain itself.
    if (node.anchor) this.#anchors.set(node.anchor, tree);
    return tree;
  }

  #alias(node: Alias.Parsed): Tree {
    const tree = this.#anchors.get(node.source);
    if (!tree) {
      this.#fault(
        node,
        `No value before this alias has the anchor ${quote(`&${node.source}`)}.`,
        'Write the anchored value first. If this is text that starts with "*", put it in quotes.',
      );
    } else if (this.#repeatedCharacters <= MOST_REPEATED_CHARACTERS) {
      this.#repeatedCharacters += tree.characters;
      if (this.#repeatedCharacters <= MOST_REPEATED_CHARACTERS) return { ...tree, offset: node.range[0] };
      this.#fault(
        node,
        `Aliases repeat more than ${MOST_REPEATED_CHARACTERS} characters, which no storyline can hold.`,
        'Use fewer aliases, above all aliases of values that hold aliases themselves.',
      );
    }
    return { value: {}, offset: node.range[0], characters: 1, children: new Map() };
  }

  #list(node: YAMLSeq.Parsed): Tree {
    const items = node.items.map((item) => this.build(item));
    const children = new Map(items.map((item, index) => [String(index), item]));
    return collection(
      node,
      children,
      items.map(({ value }) => value),
    );
  }

  #map(node: YAMLMap.Parsed): Tree {
    const children = new Map<string, Tree>();
    const merged: Tree[] = [];
    for (const { key, value } of node.items) {
      // The parser reports keys that are not scalars.
      if (!isScalar(key)) continue;
      const name = key.source;
      const child = { ...this.build(value), offset: key.range[0] };
      if (name === '<<' && key.type === 'PLAIN') {
        merged.push(...this.#mergeSources(key, child));
        continue;
      }
      if (children.has(name)) {
        this.#fault(key, `${quote(name)} is given twice in one object.`, 'Remove one of them, or join their values.');
      } else if (node.flow && (!value || child.bare === '')) {
        this.#fault(key, `${quote(name)} has no value.`, 'Give it one. Text that holds a comma needs quotes.');
      }
      children.set(name, child);
    }
    for (const source of merged) {
      for (const [name, child] of source.children ?? []) if (!children.has(name)) children.set(name, child);
    }
    return collection(node, children, Object.fromEntries([...children].map(([name, { value }]) => [name, value])));
  }

  #mergeSources(key: ParsedNode, value: Tree): Tree[] {
    const sources = Array.isArray(value.value) ? [...(value.children?.values() ?? [])] : [value];
    if (sources.every((source) => source.children && !Array.isArray(source.value))) return sources;
    this.#fault(key, '"<<" merges only objects.', 'Give it the alias of an object, as in "<<: *defaults".');
    return [];
  }

  #fault(node: ParsedNode, message: string, hint: string): void {
    this.faults.push({ offset: node.range[0], message, hint });
  }
}

function scalar({ value, range, source, type }: Scalar.Parsed): Tree {
  return { value, offset: range[0], characters: source.length + 1, ...(type === 'PLAIN' && { bare: source }) };
}

function collection(node: ParsedNode, children: Map<string, Tree>, value: unknown): Tree {
  let characters = 1;
  for (const [name, child] of children) characters += child.characters + (Array.isArray(value) ? 0 : name.length);
  return { value, offset: node.range[0], characters, children };
}
