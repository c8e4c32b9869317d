-- One-minute OHLCV bars for each stock in Nasdaq ITCH 5.0, from the trades of itch_trades.sql that have a price.
WITH trades AS (
  SELECT ts, stock AS sym, coalesce(price, order_price) AS px, shares AS qty
  FROM Itch
  WHERE (type IN ('E', 'P', 'Q') OR printable = 'Y') AND shares > 0
)
SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, sym,
       first(px) AS open, max(px) AS high, min(px) AS low, last(px) AS close, sum(qty) AS volume
FROM trades
WHERE px IS NOT NULL
GROUP BY ALL
