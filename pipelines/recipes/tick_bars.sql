-- An OHLCV bar for every 100 trades in a symbol.
-- Needs the columns sym, px and qty. With --time and --meta, _time is when the bar closed.
select sym, first(px) as open, max(px) as high, min(px) as low, last(px) as close, sum(qty) as volume
from Trades#groupwin(sym)#length_batch(100)
group by sym
