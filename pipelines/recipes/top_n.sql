-- The three largest trades so far in each symbol, as they enter and leave that list.
-- Needs the columns sym, px and qty. --meta tells entering from leaving, and --held writes the final lists.
-- A trade too small for the list enters and leaves at once.
select irstream sym, px, qty
from Trades#groupwin(sym)#sort(3, qty desc)
