import { readFileSync, statSync } from 'node:fs';
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { UserError } from '../user-error.js';
import type { KeyPath, PlaceOf } from './problems.js';

const MAX_FILE_BYTES = 10_000_000;
const MAX_ALIAS_USES = 100_000;
const SYNTAX_HELP =
  'Check the indent and the brackets, and put quotes around a value that starts with a sign, ' +
  'holds ": ", or holds a comma or a $ name inside { } or [ ]';

export interface YamlFile {
  readonly content: unknown;
  readonly placeOf: PlaceOf;
}

type Refuse = (node: Node, message: string) => never;

/** Reads a configuration file, with `${NAME}` filled in from `environment`. */
export function readYamlFile(path: string, environment: NodeJS.ProcessEnv): YamlFile {
  const lineCounter = new LineCounter();
  const placeAt = (offset = 0): string =>
    `${path}:${Math.max(1, lineCounter.linePos(offset).line)}`;
  const refuse: Refuse = (node, message) => {
    throw new UserError(`${placeAt(node.range?.[0])}: ${message}`);
  };
  // The library's own check for repeated keys takes time that grows with their number squared.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false, merge: true };
  const document = parseDocument(readText(path), options);
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    // The library's message may quote the text, and that may be a password.
    const cause = error.code.toLowerCase().replaceAll('_', ' ');
    throw new UserError(`${placeAt(error.pos[0])}: not valid YAML (${cause}). ${SYNTAX_HELP}`);
  }
  const anchors = new Map<string | undefined, Node>();
  visit(document, {
    Scalar(role, scalar) {
      anchors.set(scalar.anchor, scalar);
      keepWrittenDigits(scalar, role === 'key');
      fillFromEnvironment(scalar, environment, refuse);
    },
    Collection: (_, collection) => void anchors.set(collection.anchor, collection),
    Alias(_, alias, above) {
      const target = anchors.get(alias.source);
      if (!target) refuse(alias, `this *alias has no &anchor before it. ${SYNTAX_HELP}`);
      if (above.includes(target)) refuse(alias, 'this *alias is inside its own &anchor');
    },
  });
  visit(document, { Map: (_, map) => checkKeys(map, refuse) });
  try {
    const content: unknown = document.toJS({ maxAliasCount: MAX_ALIAS_USES });
    return { content, placeOf: (keyPath) => placeAt(offsetOf(document, keyPath)) };
  } catch (error) {
    throw new UserError(`${path}: not valid YAML: ${(error as Error).message}`);
  }
}

function readText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) {
    throw new UserError(`${path}: there is no such file. Name the configuration with -c FILE.`);
  }
  if (stats.size > MAX_FILE_BYTES) {
    throw new UserError(`${path}: is over ${MAX_FILE_BYTES / 1e6} MB. Put long tag lists in CSV.`);
  }
  return readFileSync(path, 'utf8');
}

/** Coil 00017 and tag 1.10 must not become the numbers 17 and 1.1. */
function keepWrittenDigits(scalar: Scalar, isKey: boolean): void {
  const { value, source = '' } = scalar;
  if (typeof value === 'number' && (isKey || /^0\d/.test(source))) scalar.value = source;
}

function fillFromEnvironment(scalar: Scalar, environment: NodeJS.ProcessEnv, refuse: Refuse): void {
  if (typeof scalar.value !== 'string') return;
  scalar.value = scalar.value.replace(
    /\$\{([A-Za-z_]\w*)\}/g,
    (_, name: string) =>
      environment[name] ?? refuse(scalar, `${name} is not set in the environment`),
  );
}

function checkKeys(map: YAMLMap, refuse: Refuse): void {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    if (!isScalar(key)) refuse(isNode(key) ? key : map, 'a key must be a plain name');
    const name = String((key as Scalar).value);
    if (name === '__proto__') refuse(key as Scalar, '__proto__ cannot be a name');
    if (seen.has(name)) refuse(key as Scalar, `${name} is given twice`);
    seen.add(name);
  }
}

const keyIndexes = new WeakMap<YAMLMap, Map<string, YAMLMap['items'][number]>>();

function offsetOf(document: Document, path: KeyPath): number | undefined {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0];
  for (const step of path) {
    let written: unknown;
    if (isMap(node)) {
      // Indexed, since every tag of every asset asks for its place.
      const index =
        keyIndexes.get(node) ?? new Map(node.items.map((pair) => [String(pair.key), pair]));
      keyIndexes.set(node, index);
      const pair = index.get(String(step));
      [written, node] = [pair?.key, pair?.value];
    } else if (isSeq(node)) {
      written = node = node.items[Number(step)];
    }
    if (!isNode(written)) break;
    offset = written.range?.[0];
  }
  return offset;
}
