-- How far the mid had moved in each trade's favour 1 and 10 seconds later. A row comes once the 10 seconds have passed.
-- Needs --input trades=FILE with ts, sym, side ('buy' or 'sell') and px, and --input quotes=FILE with ts, sym, bid and
-- ask. The last trades have no such future: they are partial, and --on-stop discard leaves them out.
WITH mids AS (
  SELECT ts, sym, (bid + ask) / 2 AS mid FROM quotes
)
SELECT t.ts, t.sym, side, px,
       CASE side WHEN 'buy' THEN soon.mid - px WHEN 'sell' THEN px - soon.mid END AS markout_1s,
       CASE side WHEN 'buy' THEN later.mid - px WHEN 'sell' THEN px - later.mid END AS markout_10s
FROM trades t
ASOF LEFT JOIN mids soon ON t.sym = soon.sym AND t.ts + INTERVAL '1 second' >= soon.ts
ASOF LEFT JOIN mids later ON t.sym = later.sym AND t.ts + INTERVAL '10 seconds' >= later.ts
