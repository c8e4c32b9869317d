-- Requests that got no response within five seconds, as soon as those have passed.
-- Needs one log with the columns ts, id and kind ('request' or 'response'). Requests that are still waiting at the end
-- are partial, and --on-stop discard leaves them out.
WITH requests AS (SELECT ts, id FROM Log WHERE kind = 'request'),
     responses AS (SELECT ts, id FROM Log WHERE kind = 'response')
SELECT q.ts, q.id
FROM requests q
LEFT JOIN responses r ON q.id = r.id AND r.ts BETWEEN q.ts AND q.ts + INTERVAL '5 seconds'
WHERE r.id IS NULL
