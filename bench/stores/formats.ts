import { antigravityDatabases, antigravityLogs } from './antigravity.ts';
import { clineSessions, tasksOf } from './cline.ts';
import * as databases from './databases.ts';
import * as editors from './editors.ts';
import { gooseDatabase, gooseLogs } from './goose.ts';
import * as logs from './logs.ts';
import type { Format } from './store.ts';

/** By agent and the name of its `StoreFormat`, then the kind of file where one format reads several. */
export const FORMATS: Readonly<Record<string, Format>> = {
  'antigravity databases': antigravityDatabases,
  'antigravity logs': antigravityLogs,
  'claude transcripts': logs.claude,
  'claude desktop-sessions': logs.claudeDesktop,
  'claude xcode-transcripts': logs.claudeInXcode,
  'claude prompt-history': logs.claudePrompts,
  'cline sessions': clineSessions,
  'cline tasks': tasksOf('saoudrizwan.claude-dev'),
  'codex rollouts': logs.codex,
  'codex xcode-rollouts': logs.codexInXcode,
  'copilot session-state': logs.copilot,
  'cursor chats': databases.cursorChats,
  'cursor editor-chats': editors.cursorEditor,
  'cursor editor-workspace-chats': editors.cursorWorkspaces,
  'cursor transcripts': logs.cursorLines,
  'cursor text-transcripts': logs.cursorText,
  'droid sessions': logs.droid,
  'gemini chats': logs.geminiIn('.gemini', 'lines'),
  'gemini sandbox-chats': logs.geminiIn('.cache/.gemini', 'lines'),
  'goose database': gooseDatabase,
  'goose logs': gooseLogs,
  'grok session-folders (updates)': logs.grokUpdates,
  'grok session-folders (chat history)': logs.grokHistory,
  'hermes state-database': databases.hermes,
  'hermes session-files': logs.hermesFiles,
  'kilo tables': databases.kilo,
  'kimi session-folders': logs.kimi,
  'kilo tasks': tasksOf('kilocode.kilo-code'),
  'kiro session-folders': logs.kiroFolders,
  'kiro event-logs': logs.kiroEvents,
  'kiro conversations': databases.kiroConversations,
  'kiro latest-conversations': databases.kiroLatest,
  'omp sessions': logs.omp,
  'omp flat-sessions': logs.ompFlat,
  'opencode tables-v2': databases.opencode2,
  'opencode tables-v1': databases.opencode1,
  'opencode json-tree': databases.opencodeTree,
  'pi sessions': logs.pi,
  'pi flat-sessions': logs.piFlat,
  'qwen transcripts': logs.qwen,
  'qwen early-chats': logs.geminiIn('.qwen', 'document'),
  'roo tasks': tasksOf('rooveterinaryinc.roo-cline'),
  'vscode chat-sessions': editors.vscode,
  'vscode workspace-state': editors.vscodeState,
  'zed threads': editors.zed,
};
