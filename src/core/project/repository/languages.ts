import path from 'node:path';

export interface Language {
  readonly name: string;
  readonly grammar: string;
  /** Files of one family can refer to each other's symbols. */
  readonly family: string;
  /** The grammar's node types that define a symbol. */
  readonly definitions: readonly string[];
}

const JAVASCRIPT =
  'class_declaration function_declaration generator_function_declaration method_definition variable_declarator';
const TYPESCRIPT = `${JAVASCRIPT} abstract_class_declaration interface_declaration type_alias_declaration enum_declaration method_signature`;
const C =
  'class_specifier struct_specifier enum_specifier union_specifier function_declarator type_definition alias_declaration';
const CLASSES = 'class_declaration interface_declaration enum_declaration method_declaration';

const TABLE: [name: string, extensions: string, grammar: string, family: string, definitions: string][] = [
  ['JavaScript', 'js jsx mjs cjs', 'javascript', 'js', JAVASCRIPT],
  ['TypeScript', 'ts mts cts', 'typescript', 'js', TYPESCRIPT],
  ['TypeScript', 'tsx', 'tsx', 'js', TYPESCRIPT],
  ['C', 'c', 'cpp', 'c', C],
  ['C++', 'h cc cpp cxx hh hpp hxx tcc', 'cpp', 'c', C],
  ['C#', 'cs', 'c-sharp', 'cs', `${CLASSES} struct_declaration record_declaration delegate_declaration`],
  ['Java', 'java', 'java', 'java', `${CLASSES} record_declaration annotation_type_declaration`],
  ['PHP', 'php', 'php', 'php', `${CLASSES} trait_declaration function_definition`],
  ['Python', 'py pyi', 'python', 'py', 'class_definition function_definition'],
  ['Go', 'go', 'go', 'go', 'type_spec type_alias function_declaration method_declaration'],
  ['Ruby', 'rb rake', 'ruby', 'rb', 'module class method singleton_method'],
  [
    'Rust',
    'rs',
    'rust',
    'rs',
    'struct_item enum_item trait_item type_item const_item function_item function_signature_item macro_definition',
  ],
  ['Shell', 'sh bash', 'bash', 'sh', 'function_definition'],
];

const BY_EXTENSION = new Map<string, Language>(
  TABLE.flatMap(([name, extensions, grammar, family, definitions]) => {
    const language = { name, grammar, family, definitions: definitions.split(' ') };
    return extensions.split(' ').map((extension) => [`.${extension}`, language] as const);
  }),
);

export const languageOf = (file: string): Language | undefined =>
  file.endsWith('.min.js') ? undefined : BY_EXTENSION.get(path.extname(file).toLowerCase());
