import { type Random, times } from './random.ts';
import { capital, CJK, type Project } from './vocabulary.ts';

type Name = () => string;

function fill(length: number, separator: string, make: () => string): string {
  let text = make();
  while (text.length < length) text += separator + make();
  return text;
}

/** The prose, code and logs of one session. Each is at least as long as asked. Sessions may share their `sources`. */
export function createText(
  random: Random,
  vocabulary: readonly string[],
  project: Project,
  hasCjk: boolean,
  sources = new Map<string, string>(),
) {
  const { int, chance, pick, zipf, logNormal, hex } = random;
  const words = (length: number) => fill(length, ' ', () => zipf(vocabulary));
  const projectName = () => zipf(project.names);

  function sentence(): string {
    if (hasCjk && chance(0.6)) return `${fill(int(10, 30), '', () => zipf(CJK))}。`;
    const mention = chance(0.4) ? ` \`${zipf(chance(0.7) ? project.names : project.files)}\`` : '';
    return `${capital(words(int(15, 60)))}${mention} ${words(int(10, 40))}${chance(0.2) ? '.\n\n' : '.'}`;
  }

  const codeLines: ((id: Name) => string)[] = [
    (id) => `  const ${id()} = await ${id()}.${id()}(${id()});`,
    (id) => `    return ${id()}(${id()}, ${int(0, 99)});`,
    (id) => `  if (!${id()}.${id()}) {`,
    (id) => `export function ${id()}(${id()}: string): ${capital(id())} {`,
    (id) => `import { ${id()} } from "./${id()}";`,
    (id) => `    this.${id()} = ${id()};`,
    () => `    throw new Error("${words(25)}");`,
    () => `  // ${words(45)}`,
    () => '  }',
    () => '',
  ];
  const logLines: ((id: Name, file: string) => string)[] = [
    (id, file) => `${file}:${int(1, 900)}:${pick(codeLines)(id)}`,
    (id, file) => `    at ${id()} (${file}:${int(1, 900)}:${int(1, 80)})`,
    (id) => `  ✓ ${id()} ${words(30)} (${int(1, 400)} ms)`,
    () => `${hex(7)} ${words(40)}`,
  ];

  function code(length: number): string {
    // One file keeps reusing a few names.
    const names = times(40, projectName);
    const id = () => zipf(names);
    return fill(length, '\n', () => pick(codeLines)(id));
  }

  return {
    words,
    code,
    prose: (length: number) => fill(length, ' ', sentence),
    log(length: number): string {
      const line = pick(logLines);
      return fill(length, '\n', () => line(projectName, zipf(project.files)));
    },
    /** Mostly the same as when that file was last seen. */
    source(file: string): string {
      const known = sources.get(file);
      const text = known === undefined || chance(0.15) ? code(logNormal(4500, 1, 60_000)) : known;
      sources.set(file, text);
      return text;
    },
    file: () => zipf(project.files),
    command: () => `${pick(['rg -n', 'npm test --', 'git log -S'])} ${projectName()} ${zipf(project.files)}`,
  };
}

export type Text = ReturnType<typeof createText>;
