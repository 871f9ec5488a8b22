import { antigravityStore } from './antigravity.ts';
import { claudeStore } from './claude.ts';
import { clineStore, rooStore } from './cline.ts';
import { codexStore } from './codex.ts';
import { copilotStore } from './copilot.ts';
import { cursorStore } from './cursor.ts';
import { droidStore } from './droid.ts';
import { geminiStore } from './gemini.ts';
import { gooseStore } from './goose.ts';
import { grokStore } from './grok.ts';
import { hermesStore } from './hermes.ts';
import { kiloStore } from './kilo.ts';
import { kimiStore } from './kimi.ts';
import { kiroStore } from './kiro.ts';
import { ompStore } from './omp.ts';
import { opencodeStore } from './opencode.ts';
import { piStore } from './pi.ts';
import { qwenStore } from './qwen.ts';
import { vscodeStore } from './vscode.ts';
import { zedStore } from './zed.ts';

export const STORE_BUILDERS = {
  antigravity: antigravityStore,
  claude: claudeStore,
  cline: clineStore,
  codex: codexStore,
  copilot: copilotStore,
  cursor: cursorStore,
  droid: droidStore,
  gemini: geminiStore,
  goose: gooseStore,
  grok: grokStore,
  hermes: hermesStore,
  kilo: kiloStore,
  kimi: kimiStore,
  kiro: kiroStore,
  omp: ompStore,
  opencode: opencodeStore,
  pi: piStore,
  qwen: qwenStore,
  roo: rooStore,
  vscode: vscodeStore,
  zed: zedStore,
};
