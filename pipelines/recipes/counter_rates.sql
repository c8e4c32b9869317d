-- How much each host's counter grew in each minute, and that as a rate for each second.
-- Needs the columns ts, host and total. A total that falls was reset, and counts from zero. Growth belongs to the
-- minute of the sample that shows it, so a host's first sample adds nothing.
WITH steps AS (
  SELECT ts, host, total, total - lag(total) OVER (PARTITION BY host ORDER BY ts) AS step
  FROM Samples
  WHERE total IS NOT NULL
)
SELECT time_bucket(INTERVAL '1 minute', ts) AS minute, host,
       sum(CASE WHEN step < 0 THEN total ELSE step END) AS increase, increase / 60 AS per_second
FROM steps
WHERE step IS NOT NULL
GROUP BY minute, host
