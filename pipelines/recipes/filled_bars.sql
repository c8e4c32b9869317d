-- One-minute OHLCV bars with no gaps: a minute with no trade repeats the last close, with a volume of 0.
-- Needs the columns ts, sym, px and qty. To drop a symbol that has gone quiet, write FILL FOR INTERVAL '1 hour'.
WITH bars AS (
  SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym,
         first(px ORDER BY ts) AS o, max(px) AS h, min(px) AS l, last(px ORDER BY ts) AS c, sum(qty) AS v
  FROM Trades
  GROUP BY ALL FILL
), carried AS (
  SELECT *, last_value(c IGNORE NULLS) OVER (PARTITION BY sym ORDER BY minute ROWS UNBOUNDED PRECEDING) AS close
  FROM bars
)
SELECT minute, sym, coalesce(o, close) AS open, coalesce(h, close) AS high, coalesce(l, close) AS low, close,
       coalesce(v, 0) AS volume
FROM carried
