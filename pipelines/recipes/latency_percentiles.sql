-- Exact latency percentiles for each service and minute.
-- Needs the columns ts, service and latency_ms.
SELECT window_start, service, COUNT(*) AS requests,
       PERCENTILE(latency_ms, 0.5) AS p50, PERCENTILE(latency_ms, 0.99) AS p99, MAX(latency_ms) AS worst
FROM TABLE(TUMBLE(TABLE Requests, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY window_start, window_end, service
