// Between the extension and the panel's own small page, which passes every other message on.

export type ToShell =
  | { readonly type: 'frame'; readonly link: string }
  | { readonly type: 'note'; readonly text: string; readonly offersRetry?: boolean };

export interface FromShell {
  readonly type: 'load';
}
