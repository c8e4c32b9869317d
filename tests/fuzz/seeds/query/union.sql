select rstream * from T#rank(sym, 2, px desc)#time_order(xt, 500 msec)#length_batch(2)#firstunique(qty % 4) retain-union
