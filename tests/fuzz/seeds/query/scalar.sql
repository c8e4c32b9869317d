select case sym when 'A' then 1 else round(px, 2) end, cast(qty as string) like '%_' escape '!', qty not in [1:3), coalesce(least(px, 2), -abs(qty)) from T as t
