SELECT a.*, c.px AS p FROM T a ASOF LEFT JOIN T(ok) b USING (sym, ts) LEFT JOIN T c ON c.id = b.id AND c.ts BETWEEN a.ts - 3 sec AND a.ts + 1 sec AND c.px > a.px
