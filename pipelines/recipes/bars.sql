-- One-minute OHLCV bars for each symbol. A minute with no trade has no bar.
-- Needs the columns ts (the trade's time), sym, px and qty. Add --lateness if trades come out of order.
SELECT window_start, sym,
       FIRST_VALUE(px) AS open, MAX(px) AS high, MIN(px) AS low, LAST_VALUE(px) AS close,
       SUM(qty) AS volume
FROM TABLE(TUMBLE(TABLE Trades, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY window_start, window_end, sym
