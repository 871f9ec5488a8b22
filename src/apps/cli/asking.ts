import readline from 'node:readline';

/** Anything but yes is no, and so is the end of the input. */
export async function askYesOrNo(question: string): Promise<boolean> {
  const terminal = readline.createInterface(process.stdin, process.stderr);
  const answer = await new Promise<string>((resolve) =>
    terminal.once('close', () => resolve('')).question(`${question} [y/N] `, resolve),
  );
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}
