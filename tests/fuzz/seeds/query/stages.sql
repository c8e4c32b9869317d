WITH b AS (SELECT time_bucket(2 sec, ts) AS t, sym, last(px ORDER BY xt) AS c FROM T GROUP BY ALL) SELECT t, rank() OVER (PARTITION BY t ORDER BY c DESC) FROM b UNION ALL SELECT ts, id FROM T
