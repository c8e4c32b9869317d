-- The three symbols that moved most, up or down, from the first to the last trade of each five minutes.
-- Needs the columns ts, sym and px. Equal moves go by name. On a file, end with ORDER BY period, place to sort them.
WITH moves AS (
  SELECT time_bucket(INTERVAL '5 minutes', ts) AS period, sym,
         100 * (last(px ORDER BY ts) / first(px ORDER BY ts) - 1) AS percent
  FROM Trades
  GROUP BY ALL
)
SELECT period, row_number() OVER (PARTITION BY period ORDER BY abs(percent) DESC, sym) AS place, sym, percent
FROM moves
QUALIFY place <= 3
