-- Every trade in Nasdaq ITCH 5.0, once: executions of displayed orders (E, C), hidden ones (P) and crosses (Q).
-- An execution that is not printable is counted in a cross. An E is at its order's price, which is null if the
-- order is older than the capture. Broken trades (B) are not taken back.
SELECT ts, stock AS sym, coalesce(price, order_price) AS px, shares AS qty, match_number
FROM Itch
WHERE (type IN ('E', 'P', 'Q') OR printable = 'Y') AND shares > 0
