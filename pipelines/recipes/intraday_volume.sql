-- Each symbol's volume since midnight UTC, at the end of every minute in which it traded.
-- Needs the columns ts, sym and qty. Add an `OFFSET` for a trading day that starts at another hour.
SELECT window_end, sym, SUM(qty) AS volume
FROM TABLE(CUMULATE(DATA => TABLE Trades, TIMECOL => DESCRIPTOR(ts),
                    STEP => INTERVAL '1' MINUTE, SIZE => INTERVAL '1' DAY, EMIT_ON_UPDATE_ONLY => true))
GROUP BY window_start, window_end, sym
