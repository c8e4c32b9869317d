-- Trades more than two standard deviations from the mean of their symbol's last 20, themselves included.
-- Needs the columns sym and px. A symbol is silent until it has 20 prices.
select sym, last(px) as px, avg(px) as mean, stddev(px) as deviation
from Trades(px is not null)#groupwin(sym)#length(20)
group by sym
having count(*) = 20 and abs(last(px) - avg(px)) > 2 * stddev(px)
