import { currentFolder } from '../../../core/base/places.ts';
import { plain } from '../../../core/base/plain-text.ts';
import { READ_TOKENS, readThread } from '../../../core/context/threads/read.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson } from '../output.ts';

interface ReadOptions extends ReadingOptions {
  readonly around?: string;
  readonly cursor?: string;
  readonly tokens?: number;
}

/** For an agent that has a shell but not the thread tools. */
export function read(given: string, options: ReadOptions): Promise<void> {
  const { around, cursor, tokens = READ_TOKENS.usual } = options;
  return withHistory(options, (history) => {
    const transcript = (ref: string, allBranches: boolean) => history.transcript(ref, { allBranches });
    const scope = { history, folder: currentFolder(), allProjects: true, transcript };
    const maxTokens = Math.max(READ_TOKENS.least, tokens);
    const text = readThread(scope, { ref: history.session(given).ref, around, cursor, maxTokens });
    return options.json ? printJson({ text }) : print(plain(text));
  });
}
