-- Each symbol's quoted and effective spread by minute, in basis points of the mid and weighted by size.
-- Needs --input trades=FILE with ts, sym, px and qty, and --input quotes=FILE with ts, sym, bid and ask.
-- A trade before its symbol's first quote is left out.
WITH matched AS (
  SELECT ts, sym, px, qty, ask - bid AS spread, (bid + ask) / 2 AS mid
  FROM trades ASOF JOIN quotes USING (sym, ts)
)
SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym, count(*) AS trades,
       round(vwap(10000 * spread / mid, qty), 2) AS quoted_bps,
       round(vwap(10000 * 2 * abs(px - mid) / mid, qty), 2) AS effective_bps
FROM matched
GROUP BY ALL
