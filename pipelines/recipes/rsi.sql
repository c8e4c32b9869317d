-- The relative strength index of each symbol's last 14 moves between one-minute closes, with plain sums (Cutler's RSI).
-- Needs the columns ts, sym and px. A symbol is silent until it has 15 bars, and a flat stretch gives 50.
WITH bars AS (
  SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym, last(px ORDER BY ts) AS close
  FROM Trades
  WHERE px IS NOT NULL
  GROUP BY ALL
), moves AS (
  SELECT *, close - lag(close) OVER (PARTITION BY sym ORDER BY minute) AS move
  FROM bars
), sums AS (
  SELECT minute, sym, close, sum(greatest(move, 0)) OVER recent AS gains, sum(abs(move)) OVER recent AS travel
  FROM moves
  WINDOW recent AS (PARTITION BY sym ORDER BY minute ROWS 13 PRECEDING)
  QUALIFY count(move) OVER recent = 14
)
SELECT minute, sym, close, CASE WHEN travel = 0 THEN 50 ELSE 100 * gains / travel END AS rsi
FROM sums
