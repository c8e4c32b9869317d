-- Each symbol's volume-weighted price over the last five minutes, whenever a trade enters or leaves them.
-- Needs the columns sym, px and qty, and --time. When a symbol's last trade leaves, both values are null.
select sym, vwap(px, qty) as vwap, sum(qty) as volume
from Trades#time(5 min)
group by sym
