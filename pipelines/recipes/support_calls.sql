-- A row for every third call from the same customer.
-- Needs the column customer. At the end, fewer than three give a partial row, unless --on-stop discard.
select customer, count(*) as calls
from Calls#groupwin(customer)#length_batch(3)
group by customer
