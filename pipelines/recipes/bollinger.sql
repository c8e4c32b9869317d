-- Bollinger bands: the mean of each symbol's last 20 one-minute closes, and two population deviations either side.
-- Needs the columns ts, sym and px. A symbol is silent until it has 20 bars.
WITH bars AS (
  SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym, last(px ORDER BY ts) AS close
  FROM Trades
  WHERE px IS NOT NULL
  GROUP BY ALL
)
SELECT minute, sym, close, avg(close) OVER recent AS middle,
       middle - 2 * stddev_pop(close) OVER recent AS lower,
       middle + 2 * stddev_pop(close) OVER recent AS upper
FROM bars
WINDOW recent AS (PARTITION BY sym ORDER BY minute ROWS 19 PRECEDING)
QUALIFY count(*) OVER recent = 20
