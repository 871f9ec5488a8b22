// Real words at the head of the Zipf curve, and made-up ones in its tail.
import { type Random, times } from './random.ts';

const split = (words: string) => words.split(/\s+/);

const GLUE = split(`the to a and is in of it that for this with not on be we now so as but if are let me will
  from can should which when have you then all there because also only was by or an`);
export const TERMS = split(`file test error user data type value config name request function code change
  update run check build server client state result path response fix add read write use new list token session
  cache query index handler component module service database schema migration auth login route model view event
  stream buffer parse render create delete connection timeout retry queue worker thread lock commit branch merge
  deploy container context payment invoice order account search filter limit memory report refactor`);
export const CJK =
  split(`数据库 连接 错误 测试 修复 配置 文件 用户 请求 缓存 超时 部署 问题 需要 检查 服务器 接口 返回 的 了
  エラー を 修正 して ください テスト 設定 확인 오류 수정`);
const ONSETS = split('b c d f g h j k l m n p r s t v w br ch cl cr fl gr pl pr sh st th tr');
const RIMES = split('a e i o u an en in on ar er or al el es ic ent ion ing at');
const EXTENSIONS = split('ts ts tsx py go rs');

export interface Project {
  readonly cwd: string;
  readonly names: readonly string[];
  readonly files: readonly string[];
}

export const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export const madeUpWord = ({ pick }: Random, syllables: number): string =>
  times(syllables, () => pick(ONSETS) + pick(RIMES)).join('');

export function createVocabulary(random: Random) {
  const { int, chance, pick, zipf } = random;
  const madeUp = times(50_000, (rank) => madeUpWord(random, rank < 300 ? 1 : rank < 8000 ? 2 : int(2, 3)));
  const nouns = [...new Set([...TERMS, ...madeUp])];
  function identifier(): string {
    const parts = times(int(1, 3), () => zipf(nouns));
    return chance(0.25) ? parts.join('_') : parts.map((part, at) => (at ? capital(part) : part)).join('');
  }
  const projects = times<Project>(40, (index) => ({
    cwd: `/home/dev/code/${pick(TERMS)}-${nouns[400 + index]}`,
    names: times(5000, identifier),
    files: times(400, () => `src/${zipf(nouns)}/${identifier()}.${pick(EXTENSIONS)}`),
  }));
  return { words: [...GLUE, ...nouns], projects };
}

export type Vocabulary = ReturnType<typeof createVocabulary>;
