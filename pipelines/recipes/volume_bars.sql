-- An OHLCV bar each time a symbol has traded 10,000 units. The trade that fills a bar is not split.
-- Needs the columns sym, px and qty. With --time and --meta, _time is when the bar closed.
select sym, first(px) as open, max(px) as high, min(px) as low, last(px) as close, sum(qty) as volume
from Trades#groupwin(sym)#expr_batch(sum(qty) >= 10000)
group by sym
