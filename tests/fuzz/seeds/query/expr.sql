select first(sym), ema(px, 0.5), stddev(qty) from T.win:expr_batch(sum(qty) > 5 or newest_timestamp - oldest_timestamp > 1000 or oldest_event.sym = sym, false)
