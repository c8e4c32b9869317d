WITH quoted AS (SELECT t.*, q.px AS bid FROM trades t ASOF JOIN quotes q ON t.sym = q.sym AND t.ts >= q.ts),
     edges AS (SELECT ts, sym, (px - bid) * qty * lot AS edge FROM quoted JOIN lots USING (sym))
SELECT window_start, sym, COUNT(*) AS n, SUM(edge) AS edge
FROM TABLE(TUMBLE(TABLE edges, DESCRIPTOR(ts), INTERVAL '1' SECOND))
GROUP BY window_start, window_end, sym
