import { NotebookPen } from 'lucide-react';
import type { Note } from '../../../core/project/note.ts';
import { toast } from '../components/toast.tsx';

/** The button beside a message. */
export const saveAsNote = (save: () => Promise<Note>) => ({
  label: 'Save as note',
  icon: NotebookPen,
  run: async () => toast(`Saved note ${(await save()).id}. /memory lists them.`),
});
