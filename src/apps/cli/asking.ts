import readline from 'node:readline';

/** Undefined at the end of the input, and after Ctrl+C. */
export async function askLine(question: string): Promise<string | undefined> {
  const terminal = readline.createInterface(process.stdin, process.stderr);
  const answer = await new Promise<string | undefined>((resolve) =>
    terminal.once('close', () => resolve(undefined)).question(question, resolve),
  );
  terminal.close();
  return answer?.trim();
}

/** Anything but yes is no, and so is the end of the input. */
export const askYesOrNo = async (question: string): Promise<boolean> =>
  /^y(?:es)?$/i.test((await askLine(`${question} [y/N] `)) ?? '');

/** What is typed is not shown. The end of the input gives an empty answer. */
export async function askSecret(label: string): Promise<string> {
  const terminal = readline.createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${label} (not shown): `);
  const answer = await new Promise<string>((resolve) =>
    terminal.once('close', () => resolve('')).once('line', resolve),
  );
  terminal.close();
  process.stderr.write('\n');
  return answer;
}
