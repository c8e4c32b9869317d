select irstream sym, count(distinct px), median(qty), max(sym || 'x') as m from T(qty > 0)#groupwin(sym)#length(3)#time(2 sec) where ok group by sym having sum(px) > 1
