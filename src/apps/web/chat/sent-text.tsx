import { ask } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Clipped } from '../transcript/clipped.tsx';

export const SentText = ({ text }: { readonly text: string }) => (
  <Clipped text={text}>{(shown) => <pre className="chat-lines">{shown}</pre>}</Clipped>
);

export function showText(title: string, text: string): void {
  void ask((answer) => (
    <Dialog title={title} size="medium" onClose={() => answer()}>
      <div className="dialog-body chat-scroll" tabIndex={0} role="group" aria-label="Text">
        <SentText text={text} />
      </div>
    </Dialog>
  ));
}
