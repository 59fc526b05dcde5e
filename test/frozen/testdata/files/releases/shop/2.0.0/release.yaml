withdrawn: loses orders
