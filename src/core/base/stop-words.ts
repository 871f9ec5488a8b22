/** English words that hold a sentence together and say nothing of its subject. With the pieces of "wasn't" and the like. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a about after again all also an and any are aren as at be because been before being but by can could couldn d did didn do does doesn
   don for from get got had has have how i if in instead into is isn it its just ll m me my no not of on only or our out over re s
   should so some still t than that the their them then there these they this to unless until up us ve versus vs was wasn we were weren what when
   where whether which while who why will with without won would you your`.split(/\s+/),
);
