-- Lee and Ready's sign of each trade: 1 above the mid of the quote before it, and -1 below. At the mid, or with no
-- quote, it is the direction of the symbol's last change of price, and null until there has been one.
-- Needs --input trades=FILE with ts, sym and px, and --input quotes=FILE with ts, sym, bid and ask.
WITH matched AS (
  -- Rounded, since in doubles the mid of 10.01 and 10.03 need not equal 10.02.
  SELECT t.ts, t.sym, px, round(px - (bid + ask) / 2, 9) AS above_mid
  FROM trades t ASOF LEFT JOIN quotes q ON t.sym = q.sym AND t.ts > q.ts
), ticks AS (
  SELECT *, px - lag(px) OVER (PARTITION BY sym ORDER BY ts) AS move
  FROM matched
)
SELECT ts, sym, px,
       coalesce(CASE WHEN above_mid > 0 THEN 1 WHEN above_mid < 0 THEN -1 END,
                last_value(CASE WHEN move > 0 THEN 1 WHEN move < 0 THEN -1 END IGNORE NULLS) OVER so_far) AS sign
FROM ticks
WINDOW so_far AS (PARTITION BY sym ORDER BY ts ROWS UNBOUNDED PRECEDING)
