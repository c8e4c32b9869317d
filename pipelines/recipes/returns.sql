-- Each symbol's one-minute log return, and its realised volatility: the root of the squared returns of 30 minutes.
-- Needs the columns ts, sym and px. A return is from the symbol's previous bar, so its first bar has none.
WITH bars AS (
  SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym, last(px ORDER BY ts) AS close
  FROM Trades
  GROUP BY ALL
), returns AS (
  SELECT minute, sym, close, ln(close / lag(close) OVER (PARTITION BY sym ORDER BY minute)) AS log_return
  FROM bars
)
SELECT *, sqrt(sum(log_return * log_return) OVER recent) AS volatility
FROM returns
WINDOW recent AS (PARTITION BY sym ORDER BY minute RANGE INTERVAL '29 minutes' PRECEDING)
