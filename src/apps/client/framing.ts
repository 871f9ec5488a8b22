// What an editor and the page that it frames tell each other. None of it is secret, and none of it reaches an agent.

export type ToPage =
  /** `tokens` replace the page's own CSS properties of the same names. */
  | { readonly type: 'theme'; readonly isDark: boolean; readonly tokens: Readonly<Record<string, string>> }
  | { readonly type: 'show'; readonly worktree: string }
  /** Shows a session for reading, at a message. */
  | {
      readonly type: 'read';
      readonly ref: string;
      readonly messageId: string | null;
      readonly isOnOtherBranch: boolean;
    }
  | { readonly type: 'newChat' | 'sessionMenu' };

export type FromPage =
  /** The first one also says that the page is ready. */
  | { readonly type: 'shows'; readonly worktree: string }
  /** The editor does not see keys that are pressed in the page. */
  | { readonly type: 'palette' };
