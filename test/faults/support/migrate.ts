// Opens a library as a later release would: with one more step than there is.
import { Database } from '../../../src/core/base/sqlite.ts';
import { migrate, MIGRATIONS } from '../../../src/core/library/migrations.ts';

const STEP = `CREATE TABLE later_marks (ref TEXT PRIMARY KEY, marks TEXT NOT NULL, title TEXT) STRICT;
  INSERT INTO later_marks SELECT ref, marks, marks ->> 'title' FROM marks;
  DROP TABLE marks;
  ALTER TABLE later_marks RENAME TO marks;`;

const db = new Database(process.argv[2]);
db.exec('PRAGMA synchronous = FULL');
migrate(db, () => 'device', [...MIGRATIONS, STEP]);
db.close();
