import { createRequire } from 'node:module';
import path from 'node:path';
import { Language as Grammar, type Node, Parser } from 'web-tree-sitter';
import { PACKAGE_ROOT } from '../../base/build.ts';
import { asTitle } from '../../session/model.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import type { Language } from './languages.ts';

export type Definition = readonly [name: string, line: number, signature: string, isMember: boolean];

export interface Symbols {
  readonly definitions: readonly Definition[];
  /** The names that the code uses, once each. Comments and strings do not count. */
  readonly references: readonly string[];
}

const NAMES = [
  'identifier',
  'type_identifier',
  'field_identifier',
  'property_identifier',
  'constant',
  'name',
  'command_name',
];
const FUNCTION =
  /^(?:function_(?:definition|declaration|item|expression)|arrow_function|method(?:_definition|_declaration)?|constructor_declaration|func_literal)$/;
const TYPE = /^(?:class|struct|interface|impl|trait|enum|record|abstract_class)(?:_|$)/;
/** Some inputs take a grammar quadratic time. */
const PARSE_LIMIT_MS = 5000;
const LEAD_LIMIT = 100;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  await (runtime ??= Parser.init());
  const { resolve } = createRequire(path.join(PACKAGE_ROOT, 'package.json'));
  const file = resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Grammar.load(file));
}

/** C nests the name in declarators and scopes. */
function nameOf(node: Node): Node {
  const inner = node.childForFieldName('name') ?? node.childForFieldName('declarator');
  return inner ? nameOf(inner) : node;
}

function definitionOf(node: Node, text: string): Definition[] {
  // Without a body, `struct point` only uses the name.
  if (node.type.endsWith('_specifier') && !node.childForFieldName('body')) return [];
  const name = nameOf(node);
  if (!NAMES.includes(name.type) && name.type !== 'word') return [];
  const value = node.childForFieldName('value');
  const isFunction = value !== null && FUNCTION.test(value.type);
  const owners: string[] = [];
  for (let at = node.parent; at; at = at.parent) owners.push(at.type);
  const isHead = node.type === 'function_declarator';
  if (isHead && owners.includes('compound_statement')) return [];
  if (!isHead && owners.some((type) => FUNCTION.test(type))) return [];
  if (node.type === 'variable_declarator' && !isFunction && owners[1] !== 'export_statement') return [];

  // In C and Go the return type or the keyword stands before the node.
  const earliest = isHead || node.type === 'type_spec' ? node.startIndex - LEAD_LIMIT : node.startIndex;
  const lineStart = name.startIndex - name.startPosition.column;
  const start = lineStart >= earliest ? lineStart : node.startIndex;
  const body = (isFunction ? value : node).childForFieldName('body') ?? value;
  const head = text.slice(start, Math.max(name.endIndex, body?.startIndex ?? node.endIndex));
  // As far as the first line end outside parentheses.
  const line = /^(?:[^\n(]|\([^)]*\)?)*/.exec(head.slice(0, 4000))?.[0] ?? '';
  const signature = asTitle(maskSecrets(line)).replace(/\s*(?:[{:=;]|=>)$/, '');
  const isMember = node.type.startsWith('method') || owners.some((type) => TYPE.test(type));
  return [[name.text, name.startPosition.row + 1, signature, isMember]];
}

/** What a file defines outside of functions, and what it uses. */
export async function readSymbols(text: string, language: Language): Promise<Symbols | undefined> {
  let loading = parsers.get(language.grammar);
  if (!loading) parsers.set(language.grammar, (loading = loadParser(language.grammar)));
  const parser = await loading;
  const deadline = performance.now() + PARSE_LIMIT_MS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return undefined;
  try {
    const { rootNode } = tree;
    return {
      definitions: rootNode
        .descendantsOfType([...language.definitions])
        .flatMap((node) => (node.isNamed ? definitionOf(node, text) : [])),
      references: [
        ...new Set(
          rootNode.descendantsOfType(NAMES).map((node) => text.slice(node.startIndex, node.endIndex)),
        ),
      ],
    };
  } finally {
    tree.delete();
  }
}
