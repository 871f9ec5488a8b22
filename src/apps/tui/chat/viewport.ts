/** Blocks of lines, of which only those near the screen are ever asked for. */
export interface Blocks {
  readonly count: number;
  linesOf(block: number): readonly string[];
}

interface Place {
  readonly block: number;
  readonly line: number;
}

function moved(blocks: Blocks, from: Place, by: number): Place {
  let [block, line] = [from.block, from.line + by];
  while (line < 0 && block > 0) line += blocks.linesOf(--block).length;
  while (block < blocks.count - 1 && line >= blocks.linesOf(block).length)
    line -= blocks.linesOf(block++).length;
  return { block, line: Math.max(0, line) };
}

/** Follows the end until it is scrolled up, and then keeps its place whatever is added below. */
export class Viewport {
  #top?: Place;

  get isAtEnd(): boolean {
    return this.#top === undefined;
  }

  /** Without a block, to the end. */
  jumpTo(block?: number): void {
    this.#top = block === undefined ? undefined : { block, line: 0 };
  }

  #topOf(blocks: Blocks, rows: number): Place {
    const last = moved(blocks, { block: blocks.count, line: 0 }, -rows);
    if (this.#top && (this.#top.block - last.block || this.#top.line - last.line) >= 0) this.jumpTo();
    return this.#top ?? last;
  }

  scroll(blocks: Blocks, rows: number, by: number): void {
    this.#top = moved(blocks, this.#topOf(blocks, rows), by);
  }

  /** Exactly `rows` lines. */
  view(blocks: Blocks, rows: number): string[] {
    const top = this.#topOf(blocks, rows);
    const lines: string[] = [];
    for (let { block, line } = top; block < blocks.count && lines.length < rows; block++, line = 0)
      lines.push(...blocks.linesOf(block).slice(line, line + rows));
    return Array.from({ length: rows }, (_, row) => lines[row] ?? '');
  }
}
